// What Outlook's two formats, MSG and TNEF, have in common.
import { decompressRTF } from "@kenjiuno/decompressrtf";
import iconv from "iconv-lite";
import { fullerBody } from "./message.ts";
import { rtfToText } from "./rtf.ts";
import { decode } from "./text.ts";

type Bodies = Readonly<{
  body?: string | undefined;
  bodyHtml?: string | undefined;
  html?: Uint8Array | undefined;
  internetCodepage?: number | undefined;
  compressedRtf?: Uint8Array | undefined;
}>;

/** Windows numbers for the character sets that iconv-lite knows by other names. */
const encodingByCodePage: Readonly<Record<number, string>> = { 20866: "koi8-r", 51932: "euc-jp", 65001: "utf-8" };

export function encodingOf(codePage: number | undefined): string | undefined {
  const encoding = encodingByCodePage[codePage ?? 0] ?? `cp${codePage}`;
  return iconv.encodingExists(encoding) ? encoding : undefined;
}

export async function bodyOf({ body = "", bodyHtml, html, internetCodepage, compressedRtf }: Bodies): Promise<string> {
  const encoding = encodingOf(internetCodepage);
  const decodedHtml = html && (encoding ? iconv.decode(Buffer.from(html), encoding) : decode(Buffer.from(html)));
  const text = await fullerBody(body, bodyHtml ?? decodedHtml);
  return text.trim() || !compressedRtf ? text : rtfToText(Buffer.from(decompressRTF([...compressedRtf])));
}
