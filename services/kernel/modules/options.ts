import type { Instance } from "../../../domain/kernel/instance/instance.ts";
import type { Capacity } from "../jobs/admission.ts";
import type { Definitions } from "./definitions.ts";

/** What a host is opened with. Each module adds its own options. */
export interface HostOptions extends Definitions {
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
