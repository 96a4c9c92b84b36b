import type { Step } from "../../kernel/access/walk.ts";
import { ancestorsOf } from "../../kernel/path.ts";

/** `key` is the place, two slashes, and a suffix that distinguishes this occurrence from others at that place. */
type Level = Readonly<{ key: string; document: string }>;

/** One occurrence of a document at a place. `since` and `until` are positions in the log. */
export type Occurrence = Level &
  Readonly<{
    /** The outermost file, as its container spells it. */
    file: string;
    /** The occurrences that contain this one, outermost first. */
    holders: readonly Level[];
    since: bigint;
    until: bigint | undefined;
    /** A document with no present place keeps the rights of its last ones. */
    standing: "present" | "last" | "past";
  }>;

/** A place has no empty segment, so it ends at the first double slash. */
export const placeIn = ({ key }: Pick<Level, "key">): string => key.slice(0, key.indexOf("//"));

/** The scopes below `above`, down to and including `path`. */
export const stepsDown = (above: string, path: string): readonly Step[] =>
  [...ancestorsOf(path), path].filter((scope) => scope.length > above.length).map((scope) => ({ scope }));

/** No grant is as old as this position, so only denials count. */
const ONLY_DENIALS = -1n;

/**
 * The present and past places of some documents. It works out which of their rules apply to later documents at the same
 * places.
 */
export class PlaceHistory {
  readonly #byPlace = new Map<string, Occurrence[]>();

  constructor(occurrences: readonly Occurrence[]) {
    for (const occurrence of occurrences.toSorted((a, b) => Number(a.since - b.since))) {
      const others = this.#byPlace.get(placeIn(occurrence));
      if (others) others.push(occurrence);
      else this.#byPlace.set(placeIn(occurrence), [occurrence]);
    }
  }

  /**
   * The scopes to check for an occurrence. For the file, and then for each enclosing attachment, they are the place,
   * the nodes of earlier versions, and the document's own node. A node has the same rank as its place, so a denial on
   * either overrides a grant on the other.
   */
  stepsTo(occurrence: Occurrence): readonly Step[] {
    let above = "";
    return [...occurrence.holders, occurrence].flatMap((level) => {
      const place = placeIn(level);
      const down = stepsDown(above, place);
      above = place;
      const earlier = this.#occurrencesAt(place, occurrence.file).filter(({ since }) => since < occurrence.since);
      return [...down, ...earlier.map(inheritedStep), { scope: level.document }, { scope: place, until: ONLY_DENIALS }];
    });
  }

  /** The scopes to check for a file's current or next content. */
  stepsToFile(place: string, file: string): readonly Step[] {
    const versions = this.#occurrencesAt(place, file).map(inheritedStep);
    return [...stepsDown("", place), ...versions, { scope: place, until: ONLY_DENIALS }];
  }

  #occurrencesAt(place: string, file: string): readonly Occurrence[] {
    return this.#byPlace.get(place)?.filter((occurrence) => occurrence.file === file) ?? [];
  }
}

/** A grant made after a document has left a place must not give access to the documents that replaced it there. */
const inheritedStep = ({ document, until, standing }: Occurrence): Step => ({
  scope: document,
  until: standing === "last" ? undefined : until,
});
