import { DOCUMENT_PATTERN, PLACES } from "../../domain/kernel/access/places.ts";
import type { Bind } from "../kernel/query-fields.ts";
import { isVisible, type Readability, type Visibility } from "../kernel/visibility.ts";
import { quotesErased } from "./erasures.ts";
import { hasOccurrence, idOfOccurrence, isGone, isInside, isPresent, markOf } from "./places.ts";

/** Describes where one caller holds some rights, most often Read. */
export type AccessFilter = Readonly<{
  /** The node paths at which the caller holds the rights. */
  paths: Visibility;
  /** Absent if the caller's rights are uniform within each collection. */
  byPlace?: Readonly<{
    /** The paths at which access is decided by a document's places instead of by `paths`. */
    decides: Visibility;
    places: Visibility;
    /** A JSON object with the verdict for each occurrence where rules on documents' nodes override `places`. */
    exceptions: string;
    /** The log position up to which exceptions were computed. Later occurrences are hidden for now. */
    asOf: string | undefined;
  }>;
}>;

/** SQL for the document that a path names or lies below, or for null. */
const documentIn = (path: string): string => `substring(${path} from '${DOCUMENT_PATTERN}') collate "C"`;

/** SQL predicates for an access filter. Every query and access check on documents uses them. */
export function predicatesOf({ paths, byPlace }: AccessFilter, bind: Bind) {
  // PostgreSQL rejects a parameter that the statement does not use, so values are bound on first use.
  const bound = new Map<string, string>();
  const once = (value: string): string => bound.get(value) ?? (bound.set(value, bind(value)).get(value) as string);

  /** Whether the caller may see a row of `heddle.places`. */
  function occurrence(row: string): string {
    if (!byPlace) return isVisible(`${row}.document`, once(paths));
    const atPlace = isVisible(`${row}.place`, once(byPlace.places));
    if (byPlace.asOf === undefined) return atPlace;
    return `(${row}.added <= ${byPlace.asOf} and coalesce(
      (${once(byPlace.exceptions)}::text::jsonb->${idOfOccurrence(row)})::boolean, ${atPlace}))`;
  }

  /**
   * Whether the caller may see an occurrence's name. An attachment's name is part of its parent's content, so the
   * parent must be visible too. An erased attachment has no name.
   */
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

  /**
   * Whether the caller may see a node. For a document and the nodes below it, its present places decide, or else its
   * last ones.
   */
  const node = (path: string): string =>
    unlessByPlace(
      path,
      () => `case when ${documentIn(path)} is null then ${isVisible(path, once(paths))}
        else ${hasOccurrence(documentIn(path), "occurrence.standing <> 'past'", occurrence("occurrence"))} end`,
    );

  /**
   * A check that is cheap enough for every row of a scan. It may let through a document that has left its container.
   */
  const admits = (document: string): string =>
    unlessByPlace(document, () => isPresent(document, occurrence("occurrence")));

  return {
    isEven: byPlace === undefined,
    occurrence,
    named,
    /** Whether the row, or any row inside it, is hidden from the caller. */
    hidesPartOf: (row: string): string =>
      `exists (select from heddle.places as inside where ${isInside("inside", row)} and not ${occurrence("inside")} offset 0)`,
    node,
    admits,
    /** Whether the document has a present place that the caller can see. */
    present: (document: string): string =>
      byPlace ? isPresent(document, occurrence("occurrence")) : `${admits(document)} and ${isPresent(document)}`,
    /** Whether the caller may see a row of `heddle.files`. The row's document must already have passed `admits`. */
    file: (row: string): string =>
      byPlace
        ? isPresent(
            `${row}.document`,
            `occurrence.route = '' and occurrence.file = ${row}.file`,
            occurrence("occurrence"),
          )
        : "true",
    /**
     * Whether the caller may see a row of `heddle.attachments`. With `or gone`, a parent that has left its container
     * still shows its attachments.
     */
    attachment: (row: string, orGone?: "or gone"): string => `(select true from heddle.places as occurrence
      where occurrence.parent = ${row}.parent and occurrence.document = ${row}.child and case when occurrence.name = ${row}.name
        and (occurrence.standing = 'present'${orGone ? ` or ${isGone(`${row}.parent`)}` : ""}) then ${named("occurrence")} end limit 1) is true`,
  };
}

export type AccessPredicates = ReturnType<typeof predicatesOf>;

/**
 * SQL for whether the caller may read the content at a path, or at an entry of a job's read record. The content of a
 * document that has left its container is readable only by those who may erase it. An entry may also refer to a
 * document's places.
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
