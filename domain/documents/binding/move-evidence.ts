import type { FolderIdentity } from "./container.ts";
import { type FileFacts, factsOf } from "./stamp.ts";

/** The stamps of a folder's files, by their paths. */
export type Stamps = ReadonlyMap<string, string>;

type Pair = Readonly<{ path: string; was: FileFacts; is: FileFacts }>;

const MILLISECOND_NS = 1_000_000n;

/** A copy's modification time may be rounded, or truncated to the resolution of its file system. */
const keepsTime = ({ was, is }: Pair): boolean =>
  is.mtimeNs <= was.mtimeNs + MILLISECOND_NS && is.mtimeNs > was.mtimeNs - 2_000n * MILLISECOND_NS;

const pairsOf = (known: Stamps, found: Stamps): readonly Pair[] =>
  [...known].flatMap(([path, stamp]) => {
    const [was, is] = [factsOf(stamp), factsOf(found.get(path) ?? "")];
    return was && is ? [{ path, was, is }] : [];
  });

export const sharesMostPaths = (known: Stamps, found: Stamps): boolean =>
  2 * pairsOf(known, found).length > Math.min(known.size, found.size);

/** The files which show that a folder was renamed. A rename preserves their ctime, which a copy cannot do. */
export const evidenceOfRename = (known: Stamps, found: Stamps): readonly string[] =>
  (sharesMostPaths(known, found) ? pairsOf(known, found) : [])
    .filter(({ was, is }) => was.size === is.size && was.mtimeNs === is.mtimeNs && was.ctimeNs === is.ctimeNs)
    .map(({ path }) => path);

/**
 * The files which show that a folder was moved to another disk. Most files on both sides must be later copies with the
 * same size and modification time.
 */
export function evidenceOfTransfer(known: Stamps, found: Stamps, { bornNs }: FolderIdentity): readonly string[] {
  const copies = pairsOf(known, found).filter(
    (pair) =>
      pair.was.size === pair.is.size && keepsTime(pair) && (bornNs === "0" || BigInt(bornNs) > pair.was.ctimeNs),
  );
  return 2 * copies.length > Math.max(known.size, found.size) ? copies.map(({ path }) => path) : [];
}
