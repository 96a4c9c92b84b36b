import { HeddleError } from "../errors.ts";
import { parsePath } from "../path.ts";

// A file's place is its collection followed by its path in the container. An attachment's place is below its parent's.
// The kernel stores the access rules of places and reserves their paths. Only a module knows which document is at which
// place: see `PlaceRights`.

const COLLECTION = "^[^/]+/_Ingest/[^/]+";

/** Matches the document's node at the start of a path. The SQL uses this pattern too. */
export const DOCUMENT_PATTERN = `${COLLECTION}/[0-9a-f]{64}(?=/|$)`;

const IN_COLLECTION = new RegExp(`${COLLECTION}(?=/)`);
const DOCUMENT = new RegExp(DOCUMENT_PATTERN);

/** Returns the collection that contains a path or a place. */
export const collectionAbove = (path: string): string | undefined =>
  path.includes("/_Ingest/") ? IN_COLLECTION.exec(path)?.[0] : undefined;

/** Whether the path is under `_Learning`, which holds what a partition has learned from all of its collections. */
export const isLearned = (path: string): boolean =>
  path.includes("/_Learning") && /^[^/]+\/_Learning(?:\/|$)/.test(path);

/** Whether access to a path depends on places, and not only on the rules of its ancestors. */
export const dependsOnPlaces = (path: string): boolean => collectionAbove(path) !== undefined || isLearned(path);

/** `dependsOnPlaces` as a pattern for SQL. */
export const DEPENDS_ON_PLACES = `${COLLECTION}/|^[^/]+/_Learning(?:/|$)`;

/** Matches a partition, its `_Ingest` folder or one collection. The SQL uses this pattern too. */
export const HOLDS_COLLECTIONS = "^[^/]+(?:/_Ingest(?:/[^/]+)?)?";

const HOLDER = new RegExp(`${HOLDS_COLLECTIONS}$`);

export const holdsCollections = (scope: string): boolean => HOLDER.test(scope);

/** Returns the document at or above a path. */
export const documentAt = (path: string): string | undefined => DOCUMENT.exec(path)?.[0];

/** Returns the collection if the scope is a place. A document's own node is not a place. */
export const collectionOfPlace = (scope: string): string | undefined =>
  documentAt(scope) === scope ? undefined : collectionAbove(scope);

/** Stream names cannot be erased, so the rules of places are stored below this path, under random ids. */
export const placeRulesOf = (collection: string): string => `${collection}/_Place`;

/**
 * In a read record, a document's path with this suffix stands for all of the document's places and their contents.
 * Followed by a slash and a mark, it stands for one place.
 */
export const PLACES = "/_Place";

const isDots = (segment: string): boolean => /^\.{0,2}$/.test(segment);

/**
 * Converts a file's path or an attachment's name to its form in a place, which is composed Unicode like any path.
 * Archives and blob stores allow segments that are empty, "." or "..", so these are put in parentheses.
 */
export const placeName = (name: string): string =>
  name
    .replace(/[\0\p{Surrogate}]/gu, "\ufffd")
    .normalize()
    .split("/")
    .map((segment) => (isDots(segment) ? `(${segment})` : segment))
    .join("/");

export const placeOf = (collection: string, file: string): string => `${collection}/${placeName(file)}`;

/** No file system or store has longer paths, and this leaves room for attachments inside them. */
const PLACE_LENGTH_MAX = 100_000;

/** Parses a node's path or a place. Inside a collection, any name is accepted, and a folder may end in a slash. */
export function parseScope(scope: string): string {
  const collection = typeof scope === "string" ? collectionAbove(scope) : undefined;
  if (!collection) return parsePath(scope);
  const inside = scope.slice(collection.length + 1);
  if (inside === "") return parsePath(collection);
  const name = inside.replace(/\/$/, "");
  if (name.length > PLACE_LENGTH_MAX)
    throw new HeddleError("InvalidPath", `A place has at most ${PLACE_LENGTH_MAX} characters.`);
  if (name.split("/").some(isDots))
    throw new HeddleError("InvalidPath", `${JSON.stringify(scope)} is not a place: a segment is empty, "." or "..".`);
  return placeOf(parsePath(collection), name);
}
