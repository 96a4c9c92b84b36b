import { HeddleError } from "../errors.ts";
import { parsePath } from "../path.ts";

// A file's place is its collection followed by its path in the container. An attachment lies below its parent's place.
// The kernel stores the rules of places and reserves their paths. Only a module knows what lies where: see `PlaceRights`.

const COLLECTION = "^[^/]+/_Ingest/[^/]+";

/** A document's node, at the start of its own path or of one below it. SQL reads this pattern too. */
export const DOCUMENT_PATTERN = `${COLLECTION}/[0-9a-f]{64}(?=/|$)`;

const IN_COLLECTION = new RegExp(`${COLLECTION}(?=/)`);
const DOCUMENT = new RegExp(DOCUMENT_PATTERN);

/** The collection inside which a path or a place lies. */
export const collectionAbove = (path: string): string | undefined =>
  path.includes("/_Ingest/") ? IN_COLLECTION.exec(path)?.[0] : undefined;

/** What a partition has learned from all of its collections. */
export const isLearned = (path: string): boolean =>
  path.includes("/_Learning") && /^[^/]+\/_Learning(?:\/|$)/.test(path);

/** Whether the verdict on a path may be another than the rules above it give. */
export const dependsOnPlaces = (path: string): boolean => collectionAbove(path) !== undefined || isLearned(path);

/** The same, for SQL. */
export const DEPENDS_ON_PLACES = `${COLLECTION}/|^[^/]+/_Learning(?:/|$)`;

/** A partition, its `_Ingest`, or one collection. SQL reads this pattern too. */
export const HOLDS_COLLECTIONS = "^[^/]+(?:/_Ingest(?:/[^/]+)?)?";

const HOLDER = new RegExp(`${HOLDS_COLLECTIONS}$`);

export const holdsCollections = (scope: string): boolean => HOLDER.test(scope);

/** The document that a path names, or lies below. */
export const documentAt = (path: string): string | undefined => DOCUMENT.exec(path)?.[0];

/** The collection of a scope that is a place. A document's own node is none. */
export const collectionOfPlace = (scope: string): string | undefined =>
  documentAt(scope) === scope ? undefined : collectionAbove(scope);

/** A stream's name cannot be erased, so the rules of places are stored below this path, under ids that say nothing. */
export const placeRulesOf = (collection: string): string => `${collection}/_Place`;

/**
 * In the record of what a job has read, this follows a document's node to stand for all of its places and all inside
 * it. With a slash and a mark after it, it stands for one place.
 */
export const PLACES = "/_Place";

const isDots = (segment: string): boolean => /^\.{0,2}$/.test(segment);

/**
 * How a file's path or an attachment's name is written in a place: as composed Unicode, like any path. Archives and
 * blob stores allow segments that are empty, "." or "..", and these are put in brackets.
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

/** A node's path, or a place. Inside a collection any name is accepted, and so is a slash after a folder's. */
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
