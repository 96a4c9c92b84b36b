// What the documents of one partition should be. It shares no code with Heddle.
import type { Content } from "./contents.ts";

/** Some bytes in a file, from one run to another. */
type FileVersion = { file: string; content: Content; came: number; left?: number };

/** A file, or an attachment at any depth. `above` has the occurrences that hold it, outermost first. */
export type Occurrence = {
  shelf: Shelf;
  stay: FileVersion;
  place: string;
  name: string;
  content: Content;
  above: Occurrence[];
};

/** One container. */
export class Shelf {
  readonly stays: FileVersion[] = [];
  /** By user, then by place: whether they were granted or denied there. */
  readonly rules: Record<string, Map<string, boolean>> = {};
  /** By user: the documents on whose own node they were denied. */
  readonly deniedNodes: Record<string, Set<Content>> = {};
  #runs = 0;

  get present(): FileVersion[] {
    return this.stays.filter(({ left }) => left === undefined);
  }

  /** What lies in a folder that is away stays as it was. */
  run(readable: ReadonlyMap<string, Content>, away?: string): void {
    const now = ++this.#runs;
    this.#followDenials(readable);
    for (const stay of this.present)
      if (!(away && stay.file.startsWith(away)) && readable.get(stay.file) !== stay.content) stay.left = now;
    for (const [file, content] of readable)
      if (!this.present.some((stay) => stay.file === file)) this.stays.push({ file, content, came: now });
  }

  /** The denials on a file and inside it are repeated where its bytes turn up, once they are no longer where they were. */
  #followDenials(readable: ReadonlyMap<string, Content>): void {
    const isWithin = (place: string, file: string) => `${place}/`.startsWith(`${file}/`);
    const denials = (file: string) =>
      Object.values(this.rules).flatMap((rules) =>
        [...rules]
          .filter(([place, isGranted]) => !isGranted && isWithin(place, file))
          .map(([place]) => ({ rules, place })),
      );
    const gone = this.present.filter(({ file, content }) => readable.get(file) !== content);
    for (const [from, to, carried] of gone.flatMap(({ file, content }) =>
      [...readable]
        .filter(
          ([to, found]) => found === content && !this.present.some((one) => one.file === to && one.content === content),
        )
        .map(([to]) => [file, to, denials(file)] as const),
    )) {
      for (const { rules, place } of carried) {
        const target = to + place.slice(from.length);
        if (!rules.has(target)) rules.set(target, false);
      }
    }
  }

  /** All that was at the path, and under the file's former names back to what belongs to another file. */
  versionsOf(file: string): Content[] {
    const found = new Set(this.stays.filter((stay) => stay.file === file));
    const belongsElsewhere = (stay: FileVersion) =>
      this.stays.some(
        (other) =>
          other.content === stay.content &&
          other.file !== stay.file &&
          (other.left === undefined || other.came > stay.came),
      );
    for (const stay of found) {
      for (const former of this.stays.filter((one) => one.content === stay.content && one.left === stay.came)) {
        found.add(former);
        const earlier = this.stays.filter((one) => one.file === former.file && one.came < former.came);
        for (const version of earlier.slice(earlier.findLastIndex(belongsElsewhere) + 1)) found.add(version);
      }
    }
    return [...found].map(({ content }) => content);
  }
}

function occurrencesIn(shelf: Shelf, stay: FileVersion): Occurrence[] {
  const down = (one: Occurrence): Occurrence[] => [
    one,
    ...Object.entries(one.content.inside).flatMap(([name, content]) =>
      down({ shelf, stay, place: `${one.place}/${name}`, name, content, above: [...one.above, one] }),
    ),
  ];
  return down({ shelf, stay, place: stay.file, name: stay.file, content: stay.content, above: [] });
}

export class Partition {
  readonly shelves: Shelf[] = [];
  readonly erased = new Set<Content>();

  get occurrences(): Occurrence[] {
    return this.shelves
      .flatMap((shelf) => shelf.present.flatMap((stay) => occurrencesIn(shelf, stay)))
      .filter((one) => [...one.above, one].every(({ content }) => !this.erased.has(content)));
  }

  erase(named: readonly Content[]): void {
    const outside = this.occurrences.filter(({ above }) => above.every(({ content }) => !named.includes(content)));
    const doomed = new Set(named.filter((content) => !this.erased.has(content)));
    for (const content of doomed) {
      this.erased.add(content);
      for (const inner of Object.values(content.inside))
        if (!this.erased.has(inner) && !outside.some((one) => one.content === inner)) doomed.add(inner);
    }
  }
}

/**
 * The nearest rule on the way down decides. A denial on a node passes to later versions at the same place, unless the
 * name of that place was erased with its holder.
 */
export function mayRead(
  user: string,
  isViewer: boolean,
  occurrence: Occurrence,
  erased: ReadonlySet<Content>,
): boolean {
  const { shelf, stay } = occurrence;
  const earlier = shelf.stays
    .filter(({ file, came }) => file === stay.file && came < stay.came)
    .flatMap((one) => occurrencesIn(shelf, one))
    .filter(({ above }) => above.every(({ content }) => !erased.has(content)));
  const isNodeDenied = [...occurrence.above, occurrence].some((level) =>
    [level, ...earlier.filter(({ place }) => place === level.place)].some(({ content }) =>
      shelf.deniedNodes[user]?.has(content),
    ),
  );
  const segments = occurrence.place.split("/");
  const rules = segments.map((_, index) => shelf.rules[user]?.get(segments.slice(0, index + 1).join("/")));
  return !isNodeDenied && (rules.findLast((rule) => rule !== undefined) ?? isViewer);
}
