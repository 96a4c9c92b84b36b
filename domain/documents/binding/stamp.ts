/** What the stamp of a local file says. Its times are the file system's, whose clock may not be the host's. */
export type FileFacts = Readonly<{
  size: bigint;
  mtimeNs: bigint;
  /** A program can set the time of modification back, but not this time of change. */
  ctimeNs: bigint;
  /** It lies on a file system that is mounted below its container. */
  isOnMount: boolean;
}>;

export const stampOf = ({ size, mtimeNs, ctimeNs, isOnMount }: FileFacts): string =>
  `${size}-${mtimeNs}-${ctimeNs}${isOnMount ? "-mounted" : ""}`;

export function factsOf(stamp: string): FileFacts | undefined {
  const [, size, mtimeNs, ctimeNs, mounted] = /^(\d+)-(-?\d+)-(\d+)(-mounted)?$/.exec(stamp) ?? [];
  if (!size || !mtimeNs || !ctimeNs) return undefined;
  return { size: BigInt(size), mtimeNs: BigInt(mtimeNs), ctimeNs: BigInt(ctimeNs), isOnMount: mounted !== undefined };
}
