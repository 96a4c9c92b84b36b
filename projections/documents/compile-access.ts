import type { CallerRules } from "../../domain/documents/access/caller-rules.ts";
import { PlaceHistory, placeIn, stepsDown } from "../../domain/documents/access/occurrences.ts";
import type { Right } from "../../domain/kernel/access/permissions.ts";
import { documentAt, placeOf, placeRulesOf } from "../../domain/kernel/access/places.ts";
import { ancestorsOf } from "../../domain/kernel/path.ts";
import { json } from "../kernel/sql.ts";
import { visibilityOf } from "../kernel/visibility.ts";
import type { AccessFilter } from "./access-filter.ts";
import type { OccurrenceRow } from "./occurrence-queries.ts";

/** An access filter, and the verdict on a file that need not hold a document. */
export type CompiledAccess = Readonly<{
  accessFilter: AccessFilter;
  allowsFile: (collection: string, file: string) => boolean;
  /** Of the places, if it depends on them. */
  version: string | undefined;
}>;

/**
 * Builds a caller's access filter from the access rule itself. `occurrences` are those on which rules at documents'
 * nodes may bear.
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

  // Below a rule that lies inside a document's node, such as on its comments, verdicts go by the path again.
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

/** A path beside a document's node, in place of one at or below it. The rules there are left to the exceptions. */
const outsideDocuments = (path: string): string => {
  const document = documentAt(path);
  return document ? `${document}\u0001` : path;
};
