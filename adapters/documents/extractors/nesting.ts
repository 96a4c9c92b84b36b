import { hash } from "node:crypto";
import type { Attachment, Confined, Extractor } from "../../../services/documents/ports/extractor.ts";
import { limits, mebibytes } from "./limits.ts";
import { standIn } from "./stand-in.ts";

/**
 * Few attachments may be set aside, since finding that one exceeds a limit takes as long as unpacking one just within
 * it.
 */
const SET_ASIDE_MAX = 3;

type Amount = Readonly<{ files: number; bytes: number }>;
/** The least depth at which each content has been unpacked, by its hash. */
type Depths = ReadonlyMap<string, number>;

const sizeOf = (attachments: readonly Attachment[]): number =>
  attachments.reduce((sum, { bytes }) => sum + bytes.length, 0);

function excessOf({ files, bytes }: Amount): string | undefined {
  if (files > limits.nestedFiles)
    return `With all that is nested in it, the file holds more than ${limits.nestedFiles.toLocaleString("en")} files.`;
  if (bytes > limits.nestedBytes)
    return `With all that is nested in it, the file expands to more than ${mebibytes(limits.nestedBytes)}.`;
  return undefined;
}

/**
 * Counts nested files and bytes until a limit is exceeded. Each file is unpacked in its own task, so one that hangs or
 * crashes its parser does not fail its parent. Identical files are one document, and count once.
 */
async function measure(unpack: Extractor["unpack"], attachment: Attachment, depthMax: number, known: Depths) {
  const met = new Map<string, number>();
  const amount = { files: 1, bytes: attachment.bytes.length };
  let level = [attachment];
  for (let depth = 1; depth <= depthMax; depth++) {
    const below: Attachment[] = [];
    for (let file = level.pop(); file && !excessOf(amount); file = level.pop()) {
      const sha256 = hash("sha256", file.bytes);
      const before = met.get(sha256) ?? known.get(sha256);
      if (before !== undefined && before <= depth) continue;
      met.set(sha256, depth);
      const inside = await unpack(file.bytes);
      below.push(...inside);
      if (before !== undefined) continue;
      amount.files += inside.length;
      // The same bytes do not count again at each level.
      amount.bytes += Math.max(0, sizeOf(inside) - file.bytes.length);
    }
    level = below;
  }
  return { amount, met };
}

export async function confine(
  unpack: Extractor["unpack"],
  attachments: readonly Attachment[],
  depthMax: number,
): Promise<Confined> {
  const known = new Map<string, number>();
  const total = { files: 0, bytes: 0 };
  const kept: Attachment[] = [];
  let setAside = 0;
  for (const attachment of attachments) {
    const { amount, met } = await measure(unpack, attachment, depthMax, known);
    if (excessOf(amount) && ++setAside <= SET_ASIDE_MAX) {
      kept.push(standIn({ name: attachment.name, fault: "nested" }, hash("sha256", attachment.bytes)));
      continue;
    }
    kept.push(attachment);
    for (const [sha256, depth] of met) known.set(sha256, depth);
    total.files += amount.files;
    total.bytes += amount.bytes;
    const excess = excessOf(total);
    if (excess) return { excess };
  }
  return { attachments: kept };
}
