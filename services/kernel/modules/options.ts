import type { Instance } from "../../../domain/kernel/instance/instance.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import type { Capacity } from "../jobs/admission.ts";
import type { JobDefinition } from "../jobs/definition.ts";

/** What a host is opened with. Each module adds its own options. */
export interface HostOptions {
  /** Node types that untyped handles may write. */
  readonly types?: readonly NodeType[];
  /** The job types that this host runs. Pass the same ones after a restart, and their jobs resume. */
  readonly jobs?: readonly JobDefinition[];
  /** False for a host that only reads and enqueues. Default: true. */
  readonly runJobs?: boolean;
  /** Leaves all other jobs, and the process managers, to another host or a later one. */
  readonly onlyJobType?: string | undefined;
  /** Set by the CLI: true for `heddle serve`, and false for a command that passes. Modules may suit their work to it. */
  readonly isServing?: boolean;
  readonly capacity?: Partial<Capacity>;
  /** How long running steps get to finish when this host is closed, before their `signal` aborts. Default: 20 seconds. */
  readonly stopGraceMs?: number;
  /** What this host has, for routing. With a name, other hosts learn of it. Default: this machine and this Heddle. */
  readonly instance?: Partial<Instance>;
}
