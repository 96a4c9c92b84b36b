import type { Origin } from "../../domain/kernel/envelope.ts";
import type { MeshNode, NodeKind } from "../../domain/kernel/node/node.ts";
import type { NodeChange } from "../../projections/kernel/projection.ts";
import type { Membership } from "./cluster/membership.ts";
import type { Presence } from "./cluster/presence.ts";
import type { Core } from "./core.ts";
import type { Enqueuer } from "./jobs/enqueue.ts";
import type { SchemaScans } from "./queries/schema-scans.ts";
import type { Credentials } from "./sign-in/credentials.ts";

/** Everything that a module gets from its host, apart from the services of the modules that it depends on. */
export interface Kernel extends Core {
  readonly enqueuer: Enqueuer;
  readonly credentials: Credentials;
  readonly schemaScans: SchemaScans;
  /**
   * Readers that modules add for kinds whose nodes have no events. A reader returns undefined for a path that it does
   * not derive.
   */
  readonly derivedNodes: Map<NodeKind, (origin: Origin, path: string) => Promise<MeshNode | null> | undefined>;
  /** The combined results of every module's `Started.typesSeen`. */
  typesSeen(origin: Origin, changes: readonly NodeChange[]): Promise<readonly string[]>;
  readonly presence: Presence;
  /** Absent where this host has the log to itself, or runs no jobs. */
  readonly membership: Membership | undefined;
}
