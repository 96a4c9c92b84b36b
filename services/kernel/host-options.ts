import type { Instance } from "../../domain/kernel/instance/instance.ts";
import type { NodeType } from "../../domain/kernel/node/node-type.ts";
import type { Extractor } from "../documents/ports/extractor.ts";
import type { LocalModels } from "../documents/ports/learning.ts";
import type { RemoteModel } from "../documents/ports/models.ts";
import type { Storage } from "../documents/ports/storage.ts";
import type { Compiler } from "../extensions/dynamic-types/compiler.ts";
import type { LogonAction } from "../extensions/logon/actions.ts";
import type { Activity } from "../workflow/approvals/activity.ts";
import type { Governance } from "../workflow/approvals/approvals.ts";
import type { Capacity } from "./jobs/admission.ts";
import type { JobDefinition } from "./jobs/definition.ts";
import type { Machine } from "./jobs/router.ts";
import type { Clock } from "./ports/clock.ts";
import type { Database } from "./ports/database.ts";
import type { EventLog } from "./ports/event-log.ts";
import type { ReadSecret } from "./ports/secrets.ts";
import type { Warn } from "./ports/warn.ts";
import type { FeatureOptions } from "./processes/features.ts";

export type Ports = Readonly<{
  log: EventLog;
  database: Database;
  extractor: Extractor;
  models: LocalModels;
  remoteModels?: readonly RemoteModel[];
  compiler: Compiler;
  storage: Storage;
  readSecret: ReadSecret;
  clock: Clock;
  warn: Warn;
  cores: number;
  machine: Machine;
  /** True where a lock keeps every other host away from the log. */
  isSoleHost: boolean;
  /** Decides which jobs a host takes first, so a simulation must choose it. Default: a random one. */
  hostId?: string;
}>;

export type HostOptions = Readonly<{
  /** Node types that untyped handles may write. */
  types?: readonly NodeType[];
  /** The job types that this host runs. Pass the same ones after a restart, and their jobs resume. */
  jobs?: readonly JobDefinition[];
  /** The governed activities that can be requested and run here. */
  governedActivities?: readonly Activity[];
  governance?: Partial<Governance>;
  /** False for a host that only reads and enqueues. Default: true. */
  runJobs?: boolean;
  /** Leaves all other jobs, and the process managers, to another host or a later one. */
  onlyJobType?: string | undefined;
  /** Whether this host loads the embedding model for jobs' logs, so that they are found by meaning too. Default: false. */
  embedLogs?: boolean;
  capacity?: Partial<Capacity>;
  /** How long running steps get to finish when this host is closed, before their `signal` aborts. Default: 20 seconds. */
  stopGraceMs?: number;
  /** What `mesh.logon()` runs, beside the actions that are nodes. */
  logonActions?: readonly LogonAction[];
  /** What this host has, for routing. With a name, other hosts learn of it. Default: this machine and this Heddle. */
  instance?: Partial<Instance>;
  /** The nodes whose inbox takes webhooks. Default: none. */
  webhookTargets?: readonly string[];
}> &
  FeatureOptions;
