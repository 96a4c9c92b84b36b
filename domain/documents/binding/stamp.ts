/** The fields of a local file's stamp. Its times come from the file system, whose clock may differ from the host's. */
export type FileFacts = Readonly<{
  size: bigint;
  mtimeNs: bigint;
  /** A program can set the modification time back, but it cannot set this status change time. */
  ctimeNs: bigint;
  /** The file is on a file system that is mounted inside its container. */
  isOnMount: boolean;
}>;

export const stampOf = ({ size, mtimeNs, ctimeNs, isOnMount }: FileFacts): string =>
  `${size}-${mtimeNs}-${ctimeNs}${isOnMount ? "-mounted" : ""}`;

export function factsOf(stamp: string): FileFacts | undefined {
  const [, size, mtimeNs, ctimeNs, mounted] = /^(\d+)-(-?\d+)-(\d+)(-mounted)?$/.exec(stamp) ?? [];
  if (!size || !mtimeNs || !ctimeNs) return undefined;
  return { size: BigInt(size), mtimeNs: BigInt(mtimeNs), ctimeNs: BigInt(ctimeNs), isOnMount: mounted !== undefined };
}
