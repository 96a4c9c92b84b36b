import type { Outlook } from "../../domain/documents/access/caller-rules.ts";
import { placeIn, Succession, stepsDown } from "../../domain/documents/access/occurrences.ts";
import type { Right } from "../../domain/kernel/access/permissions.ts";
import { documentAt, placeOf, placeRulesOf } from "../../domain/kernel/access/places.ts";
import { ancestorsOf } from "../../domain/kernel/path.ts";
import { json } from "../kernel/sql.ts";
import { visibilityOf } from "../kernel/visibility.ts";
import type { Sight } from "./access-filter.ts";
import type { StayRow } from "./occurrence-queries.ts";

/** A sight, and the verdict on a file that need not hold a document. */
export type Survey = Readonly<{
  sight: Sight;
  allowsFile: (collection: string, file: string) => boolean;
  /** Of the places, if it depends on them. */
  version: string | undefined;
}>;

/** Draws a caller's sight by the access rule itself. `stays` are those on which rules at documents' nodes may bear. */
export function surveyOf(
  outlook: Outlook,
  rights: readonly Right[],
  stays: readonly StayRow[],
  version: string | undefined,
): Survey {
  const ruled = outlook.ruledDocuments(rights);
  const succession = new Succession(stays.filter(({ document }) => ruled.has(document)));
  const allowsFile = (collection: string, file: string) =>
    outlook.holdsAlong(rights, succession.stepsToFile(placeOf(collection, file), file));
  const plain = outlook.scopes.filter((scope) => !documentAt(scope));
  const uneven = outlook.unevenIn(rights);
  const outside = [...plain, ...outlook.withheld(rights)];
  const holdsOutside = (path: string) => outlook.verdict(rights, outsideDocuments(path)) ?? false;
  if (uneven.length === 0) return { sight: { paths: visibilityOf(outside, holdsOutside) }, allowsFile, version };

  // Below a rule that lies inside a document's node, such as on its comments, verdicts go by the path again.
  const deep = new Set(outlook.scopes.filter((scope) => ruled.has(documentAt(scope) ?? "") && !ruled.has(scope)));
  const isDeep = (path: string) => [...ancestorsOf(path), path].some((scope) => deep.has(scope));
  const holdsBelowDocument = (path: string) =>
    stays.some(
      (stay) =>
        stay.standing !== "past" &&
        path.startsWith(`${stay.document}/`) &&
        outlook.holdsAlong(rights, [...succession.stepsTo(stay), ...stepsDown(stay.document, path)]),
    );
  const paths = visibilityOf([...outside, ...uneven.map(placeRulesOf), ...deep], (path) =>
    isDeep(path) ? holdsBelowDocument(path) : holdsOutside(path),
  );
  const isInUneven = (path: string) => uneven.some((collection) => path.startsWith(`${collection}/`));
  const decides = visibilityOf([...uneven, ...deep], (path) => isInUneven(path) && !isDeep(path));
  const holdsAtPlace = (place: string) => outlook.holdsAt(rights, outsideDocuments(place));
  const places = visibilityOf(plain, holdsAtPlace);
  const exceptions = stays.flatMap((stay) => {
    const holds = outlook.holdsAlong(rights, succession.stepsTo(stay));
    return holds === holdsAtPlace(placeIn(stay)) ? [] : [[stay.id, holds]];
  });
  const byPlace = { decides, places, exceptions: json(Object.fromEntries(exceptions)), asOf: version };
  return { sight: { paths, byPlace }, allowsFile, version };
}

/** A path beside a document's node, in place of one at or below it. The rules there are left to the exceptions. */
const outsideDocuments = (path: string): string => {
  const document = documentAt(path);
  return document ? `${document}\u0001` : path;
};
