/**
 * The frames of a TIFF are a chain of directories, and libvips reads none of them if a link is broken. For such a
 * file, this gives a copy whose chain ends with the last whole directory.
 */
export function upToBrokenLink(bytes: Buffer): Buffer | undefined {
  const order = bytes.toString("latin1", 0, 4);
  if (order !== "II*\0" && order !== "MM\0*") return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isLittle = order.startsWith("II");
  const visited = new Set<number>();
  for (let link = 4; ; ) {
    const directory = view.getUint32(link, isLittle);
    if (directory === 0) return undefined;
    const entries = directory + 2 <= bytes.length ? view.getUint16(directory, isLittle) : 0;
    const next = directory + 2 + 12 * entries;
    if (entries === 0 || next + 4 > bytes.length || visited.has(directory)) {
      return link === 4 ? undefined : Buffer.from(bytes).fill(0, link, link + 4);
    }
    visited.add(directory);
    link = next;
  }
}
