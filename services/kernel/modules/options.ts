import type { Instance } from "../../../domain/kernel/instance/instance.ts";
import type { Capacity } from "../jobs/admission.ts";
import type { Definitions } from "./definitions.ts";

/** The options for opening a host. Each module adds its own. */
export interface HostOptions extends Definitions {
  /** False for a host that only reads and enqueues. Default: true. */
  readonly runJobs?: boolean;
  /** Runs only jobs of this type. Other jobs and all process managers are left to another host. */
  readonly onlyJobType?: string | undefined;
  /**
   * Set by the CLI: true for `heddle serve`, and false for a short-lived command. Modules may adapt their work to it.
   */
  readonly isServing?: boolean;
  /** How many jobs this host runs at once. Default: 128 slots, and 16 more for express jobs. */
  readonly capacity?: Partial<Capacity>;
  /** How long running steps get to finish when this host is closed, before their `signal` aborts. Default: 20 seconds. */
  readonly stopGraceMs?: number;
  /**
   * Describes this host for job routing. If it has a name, other hosts learn of it. Default: this machine's
   * architecture and this version of Heddle.
   */
  readonly instance?: Partial<Instance>;
}
