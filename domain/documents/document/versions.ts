/**
 * One occurrence of a document in a file. `cameIn` is the run that found it there, and `leftIn` the run that found it
 * gone.
 */
export type FileOccurrence = Readonly<{
  file: string;
  document: string;
  /** Orders the occurrences. */
  since: number;
  cameIn: string | null;
  leftIn: string | null;
}>;

export type FileHistory = Readonly<{
  at(file: string): Promise<readonly FileOccurrence[]>;
  of(document: string): Promise<readonly FileOccurrence[]>;
}>;

/**
 * Every version of the file at a path, including those under its former names, newest first. A file counts as renamed
 * if one run found its bytes gone from one path and new at another.
 */
export async function versionsOf(history: FileHistory, file: string): Promise<readonly FileOccurrence[]> {
  const versions = [...(await history.at(file))];
  const isKnown = ({ since }: FileOccurrence) => versions.some((version) => version.since === since);

  /**
   * A name may be reused, as by a scanner. Content that moved on from that name to another belongs to a different file.
   */
  async function addBefore(renamed: FileOccurrence): Promise<void> {
    const earlier = (await history.at(renamed.file)).filter(({ since }) => since < renamed.since);
    for (const occurrence of earlier.toSorted(newestFirst)) {
      const others = (await history.of(occurrence.document)).filter((other) => other.file !== occurrence.file);
      const livesOn = others.some(({ since, leftIn }) => leftIn === null || since > occurrence.since);
      if (livesOn || isKnown(occurrence)) return;
      versions.push(occurrence);
    }
  }

  // The list grows as it is walked.
  for (const { document, since, cameIn } of versions) {
    for (const former of await history.of(document)) {
      if (cameIn === null || former.leftIn !== cameIn || former.since > since || isKnown(former)) continue;
      versions.push(former);
      await addBefore(former);
    }
  }
  return versions.sort(newestFirst);
}

const newestFirst = (a: FileOccurrence, b: FileOccurrence): number => b.since - a.since;
