import type { Origin } from "../../domain/kernel/envelope.ts";
import type { MeshNode, NodeKind } from "../../domain/kernel/node/node.ts";
import type { NodeChange } from "../../projections/kernel/projection.ts";
import type { Membership } from "./cluster/membership.ts";
import type { Presence } from "./cluster/presence.ts";
import type { Core } from "./core.ts";
import type { Enqueuer } from "./jobs/enqueue.ts";
import type { SchemaScans } from "./queries/schema-scans.ts";
import type { Credentials } from "./sign-in/credentials.ts";

/** All that a module gets from its host, beside what the modules that it names provide. */
export interface Kernel extends Core {
  readonly enqueuer: Enqueuer;
  readonly credentials: Credentials;
  readonly schemaScans: SchemaScans;
  /** Modules add the kinds whose nodes have no events of their own. A reader gives nothing for a path that is none. */
  readonly derivedNodes: Map<NodeKind, (origin: Origin, path: string) => Promise<MeshNode | null> | undefined>;
  /** What `Started.typesSeen` gives, of all modules. */
  typesSeen(origin: Origin, changes: readonly NodeChange[]): Promise<readonly string[]>;
  readonly presence: Presence;
  /** Absent where this host has the log to itself, or runs no jobs. */
  readonly membership: Membership | undefined;
}
