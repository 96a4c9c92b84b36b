import type { Step } from "../../kernel/access/walk.ts";
import { ancestorsOf } from "../../kernel/path.ts";

/** `key` is the place, two slashes, and what tells this stay from others there. */
type Level = Readonly<{ key: string; document: string }>;

/** One stay of a document at a place. `since` and `until` are positions in the log. */
export type Stay = Level &
  Readonly<{
    /** The outermost file, as its container spells it. */
    file: string;
    /** The stays that contain this one, outermost first. */
    holders: readonly Level[];
    since: bigint;
    until: bigint | undefined;
    /** A document with no present place keeps the rights of its last ones. */
    standing: "present" | "last" | "past";
  }>;

/** No place has an empty segment, so the first two slashes end it. */
export const placeIn = ({ key }: Pick<Level, "key">): string => key.slice(0, key.indexOf("//"));

/** The scopes below `above`, down to and with the path. */
export const stepsDown = (above: string, path: string): readonly Step[] =>
  [...ancestorsOf(path), path].filter((scope) => scope.length > above.length).map((scope) => ({ scope }));

/** No grant is as old as this position, so only denials count. */
const ONLY_DENIALS = -1n;

/** Knows where some documents have been, and so which of their rules bear on what came there later. */
export class Succession {
  readonly #byPlace = new Map<string, Stay[]>();

  constructor(stays: readonly Stay[]) {
    for (const stay of stays.toSorted((a, b) => Number(a.since - b.since))) {
      const others = this.#byPlace.get(placeIn(stay));
      if (others) others.push(stay);
      else this.#byPlace.set(placeIn(stay), [stay]);
    }
  }

  /**
   * At the file, and again at each attachment on the way: the place, the nodes of earlier versions, and the document's
   * own node. A node stands beside its place, so a denial on either beats a grant on the other.
   */
  stepsTo(stay: Stay): readonly Step[] {
    let above = "";
    return [...stay.holders, stay].flatMap((level) => {
      const place = placeIn(level);
      const down = stepsDown(above, place);
      above = place;
      const earlier = this.#staysAt(place, stay.file).filter(({ since }) => since < stay.since);
      return [...down, ...earlier.map(bequest), { scope: level.document }, { scope: place, until: ONLY_DENIALS }];
    });
  }

  /** The way to whatever lies in a file now, or comes to it next. */
  stepsToFile(place: string, file: string): readonly Step[] {
    const versions = this.#staysAt(place, file).map(bequest);
    return [...stepsDown("", place), ...versions, { scope: place, until: ONLY_DENIALS }];
  }

  #staysAt(place: string, file: string): readonly Stay[] {
    return this.#byPlace.get(place)?.filter((stay) => stay.file === file) ?? [];
  }
}

/** A grant that is made after its document has moved on must not open what came to the old place. */
const bequest = ({ document, until, standing }: Stay): Step => ({
  scope: document,
  until: standing === "last" ? undefined : until,
});
