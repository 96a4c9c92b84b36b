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

/** Verdicts on the nodes whose rights follow their places. The module that knows where those nodes lie gives them. */
export interface PlaceRights {
  /** Of a path that `dependsOnPlaces`. */
  allows(origin: Origin, right: Right, path: string): Promise<boolean>;
  /** Of such a node's content, as against its events, or of an entry in the record of what a job has read. */
  allowsContent(origin: Origin, path: string): Promise<boolean>;
  /** The same two verdicts for SQL, of all paths. */
  readability(origin: Origin, sql: Sql): Promise<Readability>;
  /** The collections of which the caller may read some nodes and not others. */
  unevenFor(origin: Origin): Promise<readonly string[]>;
  /** Whether a job's steps may hold the content of such nodes, so that a later erasure bears on it. */
  mayQuote(job: Guardian): boolean;
  /** Whether the record of a job, begun at some time, names content that has been erased since. */
  quotesErased(guardian: Guardian, reads: Reads, begunAt: string): Promise<boolean>;
  /** Throws if a new rule at a scope would miss the nodes that it is meant for. */
  checkScope(origin: Origin, scope: string): Promise<void>;
  /** Whether a reader of this node may be shown only some of its events. */
  hidesEventsOf(path: string): boolean;
  /** Whether this is such an event. */
  mayHide(recorded: Recorded): boolean;
  /** Whether a reader of the event's node is shown the event. */
  showsEvent(origin: Origin, recorded: Recorded): Promise<boolean>;
  /** Whether these changes may have altered what the caller reads, though no rule has changed. */
  shiftsRights(origin: Origin, changes: readonly NodeChange[]): Promise<boolean>;
}

type ByPaths = Readonly<{ rules(): Promise<Rules>; visibility(origin: Origin): Promise<Visibility> }>;

/** A collection is filled by a service, whose grant there leaves a scope even once it is revoked. */
const withCollections = (rules: Rules): readonly string[] => [
  ...new Set(rules.scopes().flatMap((scope) => (collectionAbove(`${scope}/`) ? [partitionOf(scope)] : []))),
];

/**
 * A host without such a module may still be opened on a log that has collections. It lets nobody into them. It cannot
 * tell what has been erased there, so it withholds all that may quote them.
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
