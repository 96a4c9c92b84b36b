import { DOCUMENT_PATTERN, PLACES } from "../../domain/kernel/access/places.ts";
import type { Bind } from "../kernel/query-fields.ts";
import { isVisible, type Readability, type Visibility } from "../kernel/visibility.ts";
import { quotesErased } from "./erasures.ts";
import { hasOccurrence, idOfOccurrence, isGone, isInside, isPresent, markOf } from "./places.ts";

/** Where one caller holds some rights, most often Read. */
export type AccessFilter = Readonly<{
  /** By the path of a node. */
  paths: Visibility;
  /** Left out if the caller's rights are even within each collection. */
  byPlace?: Readonly<{
    /** The paths at which a document's places decide, and `paths` does not. */
    decides: Visibility;
    places: Visibility;
    /** JSON. The verdict on each occurrence for which rules on documents' nodes overrule `places`. */
    exceptions: string;
    /** Exceptions are known up to this position in the log, so later occurrences do not count yet. */
    asOf: string | undefined;
  }>;
}>;

/** SQL for the document that a path names or lies below, or for null. */
const documentIn = (path: string): string => `substring(${path} from '${DOCUMENT_PATTERN}') collate "C"`;

/** SQL for what an access filter lets through. Every answer about documents and every verdict uses these. */
export function predicatesOf({ paths, byPlace }: AccessFilter, bind: Bind) {
  // PostgreSQL refuses a parameter that the text does not name.
  const bound = new Map<string, string>();
  const once = (value: string): string => bound.get(value) ?? (bound.set(value, bind(value)).get(value) as string);

  /** Of a row of `heddle.places`. */
  function occurrence(row: string): string {
    if (!byPlace) return isVisible(`${row}.document`, once(paths));
    const atPlace = isVisible(`${row}.place`, once(byPlace.places));
    if (byPlace.asOf === undefined) return atPlace;
    return `(${row}.added <= ${byPlace.asOf} and coalesce(
      (${once(byPlace.exceptions)}::text::jsonb->${idOfOccurrence(row)})::boolean, ${atPlace}))`;
  }

  /** What a holder contains, and under which names, is its content. An erased attachment has no name. */
  const named = (row: string): string =>
    `not ${row}.is_cut and ${occurrence(row)}${
      byPlace
        ? ` and (${row}.route = '' or (select ${occurrence("holder")} from heddle.places as holder
            where holder.since = ${row}.since and holder.route = regexp_replace(${row}.route, '/[^/]*$', '')))`
        : ""
    }`;

  const unlessByPlace = (path: string, verdict: () => string): string => {
    const byPath = isVisible(path, once(paths));
    return byPlace
      ? `case when ${isVisible(path, once(byPlace.decides))} then ${verdict()} else ${byPath} end`
      : byPath;
  };

  /** Any node. A document's, and those below it, go by its present places, or else by its last. */
  const node = (path: string): string =>
    unlessByPlace(
      path,
      () => `case when ${documentIn(path)} is null then ${isVisible(path, once(paths))}
        else ${hasOccurrence(documentIn(path), "occurrence.standing <> 'past'", occurrence("occurrence"))} end`,
    );

  /** Cheap enough for every row of a scan, and may let through a document that is gone. */
  const admits = (document: string): string =>
    unlessByPlace(document, () => isPresent(document, occurrence("occurrence")));

  return {
    isEven: byPlace === undefined,
    occurrence,
    named,
    /** The row, or one inside it, is hidden. */
    hidesPartOf: (row: string): string =>
      `exists (select from heddle.places as inside where ${isInside("inside", row)} and not ${occurrence("inside")} offset 0)`,
    node,
    admits,
    /** It has a present place that the caller sees. */
    present: (document: string): string =>
      byPlace ? isPresent(document, occurrence("occurrence")) : `${admits(document)} and ${isPresent(document)}`,
    /** Of a row of `heddle.files` whose document is admitted. */
    file: (row: string): string =>
      byPlace
        ? isPresent(
            `${row}.document`,
            `occurrence.route = '' and occurrence.file = ${row}.file`,
            occurrence("occurrence"),
          )
        : "true",
    /** Of a row of `heddle.attachments`. A holder that is gone still names what it held. */
    attachment: (row: string, orGone?: "or gone"): string => `(select true from heddle.places as occurrence
      where occurrence.parent = ${row}.parent and occurrence.document = ${row}.child and case when occurrence.name = ${row}.name
        and (occurrence.standing = 'present'${orGone ? ` or ${isGone(`${row}.parent`)}` : ""}) then ${named("occurrence")} end limit 1) is true`,
  };
}

export type AccessPredicates = ReturnType<typeof predicatesOf>;

/**
 * SQL for whether the caller may read the content at a path, or at an entry in the record of what a job has read. That
 * of a document which is gone is for those who may erase it. An entry may also stand for its places.
 */
export function readsContent(path: string, reading: AccessPredicates, erasing: AccessPredicates): string {
  const document = documentIn(path);
  const mark = `substring(${path} from '${DOCUMENT_PATTERN}${PLACES}/([0-9a-f]+)$')`;
  const seesPlaces = () => `case
    when ${mark} is not null then ${hasOccurrence(document, `${markOf("occurrence")} = ${mark}`, reading.named("occurrence"))}
    when ${path} = ${document} || '${PLACES}' then not ${hasOccurrence(document, reading.hidesPartOf("occurrence"))} else true end`;
  return `(${reading.node(path)} and (${document} is null
    or (not ${isGone(document)} or ${erasing.node(path)}) and ${reading.isEven ? "true" : seesPlaces()}))`;
}

export const readabilityOf = (accessFilter: AccessFilter, erasing: AccessFilter): Readability => ({
  paths: accessFilter.paths,
  quotesErased,
  readable: (bind) => predicatesOf(accessFilter, bind).node,
  contentReadable(bind) {
    const [reading, deleting] = [predicatesOf(accessFilter, bind), predicatesOf(erasing, bind)];
    return (path) => readsContent(path, reading, deleting);
  },
});
