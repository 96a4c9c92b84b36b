import type { CallerRules } from "../../domain/documents/access/caller-rules.ts";
import { PlaceHistory, placeIn, stepsDown } from "../../domain/documents/access/occurrences.ts";
import type { Right } from "../../domain/kernel/access/permissions.ts";
import { documentAt, placeOf, placeRulesOf } from "../../domain/kernel/access/places.ts";
import { ancestorsOf } from "../../domain/kernel/path.ts";
import { json } from "../kernel/sql.ts";
import { visibilityOf } from "../kernel/visibility.ts";
import type { AccessFilter } from "./access-filter.ts";
import type { OccurrenceRow } from "./occurrence-queries.ts";

/** An access filter, and an access check for files that may have no document. */
export type CompiledAccess = Readonly<{
  accessFilter: AccessFilter;
  allowsFile: (collection: string, file: string) => boolean;
  /** The version of the places table that the filter was built from, if it depends on that table. */
  version: string | undefined;
}>;

/**
 * Builds a caller's access filter by evaluating the access rules. `occurrences` are those that rules on documents'
 * nodes may affect.
 */
export function compileAccess(
  callerRules: CallerRules,
  rights: readonly Right[],
  occurrences: readonly OccurrenceRow[],
  version: string | undefined,
): CompiledAccess {
  const ruled = callerRules.ruledDocuments(rights);
  const history = new PlaceHistory(occurrences.filter(({ document }) => ruled.has(document)));
  const allowsFile = (collection: string, file: string) =>
    callerRules.holdsAlong(rights, history.stepsToFile(placeOf(collection, file), file));
  const plain = callerRules.scopes.filter((scope) => !documentAt(scope));
  const uneven = callerRules.unevenIn(rights);
  const outside = [...plain, ...callerRules.withheld(rights)];
  const holdsOutside = (path: string) => callerRules.verdict(rights, outsideDocuments(path)) ?? false;
  if (uneven.length === 0) return { accessFilter: { paths: visibilityOf(outside, holdsOutside) }, allowsFile, version };

  // Below a rule inside a document's node, such as one on its comments, access is decided by path again.
  const deep = new Set(callerRules.scopes.filter((scope) => ruled.has(documentAt(scope) ?? "") && !ruled.has(scope)));
  const isDeep = (path: string) => [...ancestorsOf(path), path].some((scope) => deep.has(scope));
  const holdsBelowDocument = (path: string) =>
    occurrences.some(
      (occurrence) =>
        occurrence.standing !== "past" &&
        path.startsWith(`${occurrence.document}/`) &&
        callerRules.holdsAlong(rights, [...history.stepsTo(occurrence), ...stepsDown(occurrence.document, path)]),
    );
  const paths = visibilityOf([...outside, ...uneven.map(placeRulesOf), ...deep], (path) =>
    isDeep(path) ? holdsBelowDocument(path) : holdsOutside(path),
  );
  const isInUneven = (path: string) => uneven.some((collection) => path.startsWith(`${collection}/`));
  const decides = visibilityOf([...uneven, ...deep], (path) => isInUneven(path) && !isDeep(path));
  const holdsAtPlace = (place: string) => callerRules.holdsAt(rights, outsideDocuments(place));
  const places = visibilityOf(plain, holdsAtPlace);
  const exceptions = occurrences.flatMap((occurrence) => {
    const holds = callerRules.holdsAlong(rights, history.stepsTo(occurrence));
    return holds === holdsAtPlace(placeIn(occurrence)) ? [] : [[occurrence.id, holds]];
  });
  const byPlace = { decides, places, exceptions: json(Object.fromEntries(exceptions)), asOf: version };
  return { accessFilter: { paths, byPlace }, allowsFile, version };
}

/**
 * Replaces a path at or below a document's node with a sibling path. Rules on that node are handled by the exceptions.
 */
const outsideDocuments = (path: string): string => {
  const document = documentAt(path);
  return document ? `${document}\u0001` : path;
};
