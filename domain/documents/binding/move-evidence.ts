import type { FolderIdentity } from "./container.ts";
import { type FileFacts, factsOf } from "./stamp.ts";

/** The stamps of a folder's files, by their paths. */
export type Stamps = ReadonlyMap<string, string>;

type Pair = Readonly<{ path: string; was: FileFacts; is: FileFacts }>;

const MILLISECOND_NS = 1_000_000n;

/** A copy's time may be rounded, or cut to the steps in which its file system counts. */
const keepsTime = ({ was, is }: Pair): boolean =>
  is.mtimeNs <= was.mtimeNs + MILLISECOND_NS && is.mtimeNs > was.mtimeNs - 2_000n * MILLISECOND_NS;

const pairsOf = (known: Stamps, found: Stamps): readonly Pair[] =>
  [...known].flatMap(([path, stamp]) => {
    const [was, is] = [factsOf(stamp), factsOf(found.get(path) ?? "")];
    return was && is ? [{ path, was, is }] : [];
  });

export const sharesMostPaths = (known: Stamps, found: Stamps): boolean =>
  2 * pairsOf(known, found).length > Math.min(known.size, found.size);

/** The files which show that a folder was renamed. That leaves their times of change alone, which no copy can do. */
export const evidenceOfRename = (known: Stamps, found: Stamps): readonly string[] =>
  (sharesMostPaths(known, found) ? pairsOf(known, found) : [])
    .filter(({ was, is }) => was.size === is.size && was.mtimeNs === is.mtimeNs && was.ctimeNs === is.ctimeNs)
    .map(({ path }) => path);

/** The files which show that a folder was moved to another disk: most of both sides, copied later with their times. */
export function evidenceOfTransfer(known: Stamps, found: Stamps, { bornNs }: FolderIdentity): readonly string[] {
  const copies = pairsOf(known, found).filter(
    (pair) =>
      pair.was.size === pair.is.size && keepsTime(pair) && (bornNs === "0" || BigInt(bornNs) > pair.was.ctimeNs),
  );
  return 2 * copies.length > Math.max(known.size, found.size) ? copies.map(({ path }) => path) : [];
}
