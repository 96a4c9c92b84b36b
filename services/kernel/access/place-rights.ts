import type { Right } from "../../../domain/kernel/access/permissions.ts";
import { collectionAbove } from "../../../domain/kernel/access/places.ts";
import type { Guardian, Reads } from "../../../domain/kernel/access/reads.ts";
import { mayHoldDocuments } from "../../../domain/kernel/access/reads.ts";
import type { Rules } from "../../../domain/kernel/access/rules.ts";
import type { Origin, Recorded } from "../../../domain/kernel/envelope.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { closedCollections } from "../../../projections/kernel/closed-collections.ts";
import type { NodeChange } from "../../../projections/kernel/projection.ts";
import type { Sql } from "../../../projections/kernel/sql.ts";
import type { Readability, Visibility } from "../../../projections/kernel/visibility.ts";

/** Access checks for nodes whose rights depend on their places. The module that knows those places implements this. */
export interface PlaceRights {
  /** Checks a right on a path for which `dependsOnPlaces` is true. */
  allows(origin: Origin, right: Right, path: string): Promise<boolean>;
  /** Whether the caller may read such a node's content (not its events), or an entry of a read record. */
  allowsContent(origin: Origin, path: string): Promise<boolean>;
  /** The same two checks as SQL, for all paths. */
  readability(origin: Origin, sql: Sql): Promise<Readability>;
  /** The collections of which the caller may read some nodes and not others. */
  unevenFor(origin: Origin): Promise<readonly string[]>;
  /** Whether a job's steps may contain the content of such nodes, so that a later erasure affects the job. */
  mayQuote(job: Guardian): boolean;
  /** Whether a read record that began at `begunAt` names content that has since been erased. */
  quotesErased(guardian: Guardian, reads: Reads, begunAt: string): Promise<boolean>;
  /** Throws if a new rule at this scope would not apply to the nodes that it is meant for. */
  checkScope(origin: Origin, scope: string): Promise<void>;
  /** Whether some of this node's events may be hidden from a caller who can read the node. */
  hidesEventsOf(path: string): boolean;
  /** Whether this event may be hidden from such a caller. */
  mayHide(recorded: Recorded): boolean;
  /** Whether a reader of the event's node is shown the event. */
  showsEvent(origin: Origin, recorded: Recorded): Promise<boolean>;
  /** Whether these changes may have altered what the caller can read, even though no rule changed. */
  shiftsRights(origin: Origin, changes: readonly NodeChange[]): Promise<boolean>;
}

type ByPaths = Readonly<{ rules(): Promise<Rules>; visibility(origin: Origin): Promise<Visibility> }>;

/**
 * Finds collections by the grant to the service that fills them. That scope remains even after the grant is revoked.
 */
const withCollections = (rules: Rules): readonly string[] => [
  ...new Set(rules.scopes().flatMap((scope) => (collectionAbove(`${scope}/`) ? [partitionOf(scope)] : []))),
];

/**
 * The fallback for a host that has no such module but opens a log with collections. It denies all access to them. It
 * cannot tell what has been erased there, so it also withholds everything that may quote them.
 */
export const closedPlaces = (access: ByPaths): PlaceRights => ({
  allows: async () => false,
  allowsContent: async () => false,
  readability: async (origin) =>
    closedCollections(await access.visibility(origin), withCollections(await access.rules())),
  unevenFor: async ({ actor }) => [
    ...new Set((await access.rules()).scopesFor(actor).flatMap((scope) => collectionAbove(scope) ?? [])),
  ],
  mayQuote: () => true,
  async quotesErased(_, reads) {
    const held = reads.filter(mayHoldDocuments);
    const partitions = held.length > 0 ? withCollections(await access.rules()) : [];
    return held.some((entry) => partitions.includes(partitionOf(entry)));
  },
  checkScope: async () => {},
  hidesEventsOf: () => false,
  mayHide: () => false,
  showsEvent: async () => true,
  shiftsRights: async () => false,
});
