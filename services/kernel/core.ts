import type { Origin } from "../../domain/kernel/envelope.ts";
import type { Instance } from "../../domain/kernel/instance/instance.ts";
import type { Placement } from "../../domain/kernel/job/job.ts";
import type { Kinds } from "../../domain/kernel/node/kinds.ts";
import type { Access } from "./access/access.ts";
import type { JobType } from "./jobs/job-type.ts";
import type { Mesh } from "./mesh.ts";
import type { NodeTypes } from "./nodes/node-types.ts";
import type { Clock } from "./ports/clock.ts";
import type { EventLog } from "./ports/event-log.ts";
import type { ReadSecret } from "./ports/secrets.ts";
import type { Warn } from "./ports/warn.ts";
import type { Transitions } from "./processes/transitions.ts";
import type { ReadModels } from "./read-models/read-models.ts";
import type { LiveFeed } from "./streams/live-feed.ts";
import type { Streams } from "./streams/streams.ts";

/**
 * Hints to this host's dispatcher, which let a job start without waiting for its event to be read back from the log.
 */
export interface Dispatching {
  offerNew(path: string, placement: Placement, origin: Origin): void;
  offerParked(path: string): void;
  caughtUp(): Promise<unknown>;
}

/** The base services that the rest of the kernel is built on. */
export interface Core {
  /** Identifies this run of the host in leases. A restarted host gets a new id. */
  readonly id: string;
  /** The path of the data folder. */
  readonly data: string;
  readonly cores: number;
  /** True where a lock keeps every other host away from the log. */
  readonly isSoleHost: boolean;
  readonly instance: Instance;
  readonly clock: Clock;
  readonly warn: Warn;
  readonly readSecret: ReadSecret;

  readonly kinds: Kinds;
  readonly nodeTypes: NodeTypes;
  readonly jobTypes: ReadonlyMap<string, JobType>;

  readonly log: EventLog;
  readonly streams: Streams;
  /** Earlier states of nodes. */
  readonly past: Transitions;
  readonly feed: LiveFeed;
  readonly access: Access;
  readonly readModels: ReadModels;
  /** Absent on a host that runs no jobs, and until every module has started. */
  readonly dispatcher: Dispatching | undefined;

  meshFor(origin: Origin): Mesh;
}
