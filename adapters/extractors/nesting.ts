import { hash } from "node:crypto";
import type { Attachment, Extractor } from "../../services/ports/extractor.ts";
import { limits, mebibytes } from "./limits.ts";

const sizeOf = (attachments: readonly Attachment[]): number =>
  attachments.reduce((sum, { bytes }) => sum + bytes.length, 0);

/**
 * Each file is unpacked as a task of its own, so one that hangs or crashes its parser is not blamed on its holder. Equal
 * files are one document, and are unpacked once. Going level by level meets each where it lies least deep.
 */
export async function excessIn(
  unpack: Extractor["unpack"],
  attachments: readonly Attachment[],
  depthMax: number,
): Promise<string | undefined> {
  const unpacked = new Set<string>();
  let [files, expandedBytes] = [attachments.length, sizeOf(attachments)];
  let level = [...attachments];
  for (let depth = 1; depth <= depthMax; depth++) {
    const below: Attachment[] = [];
    for (let file = level.pop(); file; file = level.pop()) {
      const sha256 = hash("sha256", file.bytes);
      if (unpacked.has(sha256)) continue;
      unpacked.add(sha256);
      const inside = await unpack(file.bytes);
      files += inside.length;
      // The same bytes do not count again at each level.
      expandedBytes += Math.max(0, sizeOf(inside) - file.bytes.length);
      if (files > limits.nestedFiles)
        return `With all that is nested in it, the file holds more than ${limits.nestedFiles.toLocaleString("en")} files.`;
      if (expandedBytes > limits.nestedBytes)
        return `With all that is nested in it, the file expands to more than ${mebibytes(limits.nestedBytes)}.`;
      below.push(...inside);
    }
    level = below;
  }
  return undefined;
}
