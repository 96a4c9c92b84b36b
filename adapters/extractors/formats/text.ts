import { isUtf8 } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import chardet from "chardet";
import { decodeBuffer } from "encoding-sniffer";
import type { Content, Source } from "../reader.ts";

/** A byte-order mark decides, then valid UTF-8, then the charset that markup declares, then statistics. */
export const decode = (bytes: Buffer): string =>
  decodeBuffer(
    bytes,
    isUtf8(bytes)
      ? { transportLayerEncodingLabel: "utf-8" }
      : { defaultEncoding: chardet.detect(bytes.subarray(0, 262_144)) ?? "windows-1252", maxBytes: 8192 },
  );

export const read = ({ bytes }: Source): Content => ({ body: stripVTControlCharacters(decode(bytes)) });
