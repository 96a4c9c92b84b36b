import { isUtf8 } from "node:buffer";
import chardet from "chardet";
import { decodeBuffer } from "encoding-sniffer";
import type { Content, Source } from "../reader.ts";
import { Unreadable } from "../unreadable.ts";

/** Out of 100. A lower confidence means that chardet had too few words to detect the encoding. */
const confidenceMin = 25;

/** A byte-order mark decides, then valid UTF-8, then the charset that markup declares, then statistics. */
export function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return decodeBuffer(bytes, { transportLayerEncodingLabel: "utf-8" });
  const readAs = (defaultEncoding = "windows-1252") => decodeBuffer(bytes, { defaultEncoding, maxBytes: 8192 });
  const [guess] = chardet.analyse(bytes.subarray(0, 262_144));
  const text = readAs(guess?.name);
  if (!guess || guess.confidence >= confidenceMin || text === readAs()) return text;
  throw new Unreadable(
    "unsupported",
    "The text is not UTF-8, and has too few words to tell its encoding. Save it as UTF-8.",
  );
}

export const read = ({ bytes }: Source): Content => ({ body: decode(bytes) });
