// A model of which documents a partition should have. It shares no code with Heddle.
import type { Content } from "./contents.ts";

/** The content of a file, from the run in which it appeared to the run in which it was gone. */
type FileVersion = { file: string; content: Content; came: number; left?: number };

/** A file, or an attachment at any depth. `above` has the occurrences that hold it, outermost first. */
export type Occurrence = {
  containerModel: ContainerModel;
  fileVersion: FileVersion;
  place: string;
  name: string;
  content: Content;
  above: Occurrence[];
};

/** The model of one container. */
export class ContainerModel {
  readonly fileVersions: FileVersion[] = [];
  /** By user, then by place: whether they were granted or denied there. */
  readonly rules: Record<string, Map<string, boolean>> = {};
  /** By user: the documents whose own node has a denial for them. */
  readonly deniedNodes: Record<string, Set<Content>> = {};
  #runs = 0;

  get present(): FileVersion[] {
    return this.fileVersions.filter(({ left }) => left === undefined);
  }

  /** Applies an ingestion run. The files in an unmounted folder stay as they were. */
  run(readable: ReadonlyMap<string, Content>, away?: string): void {
    const now = ++this.#runs;
    this.#followDenials(readable);
    for (const fileVersion of this.present)
      if (!(away && fileVersion.file.startsWith(away)) && readable.get(fileVersion.file) !== fileVersion.content)
        fileVersion.left = now;
    for (const [file, content] of readable)
      if (!this.present.some((fileVersion) => fileVersion.file === file))
        this.fileVersions.push({ file, content, came: now });
  }

  /** When a file's bytes move to another path, the denials on the file and inside it are copied to that path. */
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

  /** Every content that was at this path or under the file's former names, back to one that belongs to another file. */
  versionsOf(file: string): Content[] {
    const found = new Set(this.fileVersions.filter((fileVersion) => fileVersion.file === file));
    const belongsElsewhere = (fileVersion: FileVersion) =>
      this.fileVersions.some(
        (other) =>
          other.content === fileVersion.content &&
          other.file !== fileVersion.file &&
          (other.left === undefined || other.came > fileVersion.came),
      );
    for (const fileVersion of found) {
      for (const former of this.fileVersions.filter(
        (one) => one.content === fileVersion.content && one.left === fileVersion.came,
      )) {
        found.add(former);
        const earlier = this.fileVersions.filter((one) => one.file === former.file && one.came < former.came);
        for (const version of earlier.slice(earlier.findLastIndex(belongsElsewhere) + 1)) found.add(version);
      }
    }
    return [...found].map(({ content }) => content);
  }
}

function occurrencesIn(containerModel: ContainerModel, fileVersion: FileVersion): Occurrence[] {
  const down = (one: Occurrence): Occurrence[] => [
    one,
    ...Object.entries(one.content.inside).flatMap(([name, content]) =>
      down({ containerModel, fileVersion, place: `${one.place}/${name}`, name, content, above: [...one.above, one] }),
    ),
  ];
  return down({
    containerModel,
    fileVersion,
    place: fileVersion.file,
    name: fileVersion.file,
    content: fileVersion.content,
    above: [],
  });
}

export class Partition {
  readonly containerModels: ContainerModel[] = [];
  readonly erased = new Set<Content>();

  get occurrences(): Occurrence[] {
    return this.containerModels
      .flatMap((containerModel) =>
        containerModel.present.flatMap((fileVersion) => occurrencesIn(containerModel, fileVersion)),
      )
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
 * The nearest rule on the path decides. A denial on a node also applies to later versions at the same place, unless the
 * name of that place was erased together with the document that held it.
 */
export function mayRead(
  user: string,
  isViewer: boolean,
  occurrence: Occurrence,
  erased: ReadonlySet<Content>,
): boolean {
  const { containerModel, fileVersion } = occurrence;
  const earlier = containerModel.fileVersions
    .filter(({ file, came }) => file === fileVersion.file && came < fileVersion.came)
    .flatMap((one) => occurrencesIn(containerModel, one))
    .filter(({ above }) => above.every(({ content }) => !erased.has(content)));
  const isNodeDenied = [...occurrence.above, occurrence].some((level) =>
    [level, ...earlier.filter(({ place }) => place === level.place)].some(({ content }) =>
      containerModel.deniedNodes[user]?.has(content),
    ),
  );
  const segments = occurrence.place.split("/");
  const rules = segments.map((_, index) => containerModel.rules[user]?.get(segments.slice(0, index + 1).join("/")));
  return !isNodeDenied && (rules.findLast((rule) => rule !== undefined) ?? isViewer);
}
