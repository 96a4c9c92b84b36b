import { load, locked, type Source } from "./reader.ts";
import { asStandIn, unreadableFor } from "./stand-in.ts";
import { Unreadable } from "./unreadable.ts";

const office = "application/vnd.openxmlformats-officedocument";
const openDocument = "application/vnd.oasis.opendocument";
const formats = {
  "application/pdf": "pdf",
  "application/msword": "doc",
  "application/rtf": "rtf",
  [`${office}.wordprocessingml.document`]: "docx",
  [`${office}.presentationml.presentation`]: "pptx",
  [`${office}.spreadsheetml.sheet`]: "spreadsheet",
  "application/vnd.ms-excel": "spreadsheet",
  [`${openDocument}.spreadsheet`]: "spreadsheet",
  [`${openDocument}.text`]: "opendocument",
  [`${openDocument}.presentation`]: "opendocument",
  "message/rfc822": "mail",
  "application/mbox": "mbox",
  "application/vnd.ms-outlook": "msg",
  "application/vnd.ms-tnef": "tnef",
  "application/pkcs7-mime": "signed",
  "application/zip": "zip",
  "text/html": "html",
  "text/plain": "text",
  "image/avif": "image",
  "image/bmp": "image",
  "image/gif": "image",
  "image/heic": "image",
  "image/heic-sequence": "image",
  "image/heif": "image",
  "image/heif-sequence": "image",
  "image/jpeg": "image",
  "image/png": "image",
  "image/tiff": "image",
  "image/webp": "image",
} as const;

export type Format = (typeof formats)[keyof typeof formats];
type Identified = Readonly<{ mediaType: string; format: Format | undefined; source: Source }>;

const formatOf: Readonly<Record<string, Format>> = formats;

/** Detects a file's type from its content. An encrypted Office file or ZIP entry is decrypted first. */
export async function identify(source: Source): Promise<Identified> {
  const standIn = asStandIn(source);
  if (!standIn) return identifyFile(source);
  if (standIn.fault !== "encrypted") throw unreadableFor(standIn.fault);
  const { unlock } = await load(import("./formats/zip.ts"));
  return identifyFile({ ...source, bytes: await unlock({ ...source, bytes: standIn.packed }) });
}

const byteOrderMarks: Readonly<Record<string, number[]>> = { "UTF-16LE": [0xff, 0xfe], "UTF-16BE": [0xfe, 0xff] };

async function identifyFile(source: Source): Promise<Identified> {
  if (source.bytes.length === 0) throw new Unreadable("no-text", "The file is empty.");
  const mediaType = await mediaTypeOf(source.bytes);
  if (mediaType === "application/octet-stream") {
    const encoding = (await load(import("chardet"))).detect(source.bytes.subarray(0, 16_384)) ?? "";
    const mark = byteOrderMarks[encoding];
    if (mark) return identifyFile({ ...source, bytes: Buffer.concat([Buffer.from(mark), source.bytes]) });
  }
  return mediaType === "application/x-cfb"
    ? identifyCompound(await decrypted(source))
    : { mediaType, format: formatOf[mediaType], source };
}

async function mediaTypeOf(bytes: Buffer): Promise<string> {
  const head = bytes.toString("latin1", 0, 16_384);
  if (head.startsWith("%PDF-")) return "application/pdf";
  if (/^(?:\xff\xfe|\xfe\xff)/.test(head)) return textTypeOf(head.slice(2).replaceAll("\0", ""));
  // Text comes first, since some signatures are plain letters: "BMW" starts like a bitmap.
  const controls = head.replaceAll("\x1b[", "").match(/[^\t-\r -\xff]/g)?.length ?? 0;
  if (controls === 0) return textTypeOf(head);

  const wrapper = wrapperTypeOf(bytes);
  if (wrapper) return wrapper;
  const packaged = head.startsWith("PK") && (await load(import("./formats/office-package.ts"))).mainPartOf(bytes);
  if (packaged) return `${office}.${packaged}`;
  const signed = await (await load(import("file-type"))).fileTypeFromBuffer(bytes).catch((error) => {
    // The library looks into the entries of a ZIP, and one of those may be damaged.
    if (!head.startsWith("PK")) throw error;
    return { ext: "zip", mime: "application/zip" };
  });
  if (signed && signed.ext !== "xml") return signed.mime;

  // Random bytes are one tenth control characters. Text has a stray few, or NULs for padding.
  const unpadded = head.replace(/\0{8,}/g, "");
  const strays = controls - (head.length - unpadded.length);
  const type = textTypeOf(head);
  const isText = unpadded.length > 0 && strays <= Math.max(2, unpadded.length / 50);
  return isText || type !== "text/plain" ? type : "application/octet-stream";
}

/** The types in which a whole mail may travel as one attachment. `file-type` knows neither. */
export function wrapperTypeOf(bytes: Uint8Array): "application/vnd.ms-tnef" | "application/pkcs7-mime" | undefined {
  const head = Buffer.from(bytes.subarray(0, 24)).toString("hex");
  if (head.startsWith("789f3e22")) return "application/vnd.ms-tnef";
  // A sequence of any length, which starts with the identifier of signed or of encrypted data.
  const isCms = /^30(?:..){1,5}06(?:092a864886f70d01070[23]|0b2a864886f70d0109100117)/.test(head);
  return isCms ? "application/pkcs7-mime" : undefined;
}

/** The full line before each message of a mailbox. It identifies a mailbox even if the headers after it are damaged. */
export const envelopeLine = /From \S+ +\w{3} \w{3} +\d\d? \d\d:\d\d[^\n]* \d{4}[^\n]*\n/;
const startsMailbox = new RegExp(`^${envelopeLine.source}`);

function textTypeOf(head: string): string {
  const text = head.replace(/^(?:\xef\xbb\xbf)?\s*/, "").replace(/\r(?!\n)/g, "\n");
  if (text.startsWith("{\\rtf")) return "application/rtf";
  if (isMail(text)) return "message/rfc822";
  if (text.startsWith("From ") && (isMail(text.slice(text.indexOf("\n") + 1)) || startsMailbox.test(text))) {
    return "application/mbox";
  }
  // PDF readers allow other bytes before the header.
  if (/%PDF-\d\.\d\s*[\r\n]/.test(text.slice(0, 1024)) && /\d \d obj/.test(text)) return "application/pdf";
  const isHtml = text.startsWith("<") && /<(?:!doctype html|html|body|div|p|table|h[1-6]|br|span)[\s>/]/i.test(text);
  return isHtml ? "text/html" : "text/plain";
}

/** A memo also starts with "From:" and "To:", so a mail needs an address, or a header that only programs write. */
function isMail(text: string): boolean {
  if (!/^[\w-]+:/.test(text)) return false;
  const [headers = ""] = text.split(/\r?\n\r?\n/, 1);
  if (
    /^(?:mime-version:|message-id:|return-path:|received:\s+(?:from|by)\s|content-type: *multipart)/im.test(headers)
  ) {
    return true;
  }
  const onlyHeaders = headers.split("\n").every((line) => /^(?:[\w-]+:|\s|$)/.test(line));
  return onlyHeaders && /^from:.*@/im.test(headers) && /^(?:to|subject|date):/im.test(headers);
}

async function decrypted(source: Source): Promise<Source> {
  const { default: officeCrypto } = await load(import("officecrypto-tool"));
  const streams = await rootStreamsOf(source.bytes);
  // A mail's attachment may be encrypted while the mail is not.
  if (streams.has(outlookStream) || !officeCrypto.isEncrypted(source.bytes)) return source;
  // Excel encrypts a workbook that is only write-protected with this well-known default password.
  const password = source.password || "VelvetSweatshop";
  const bytes = await officeCrypto.decrypt(source.bytes, { password }).catch(() => {
    throw locked(source);
  });
  return { ...source, bytes: Buffer.from(bytes) };
}

const outlookStream = "__properties_version1.0";
const typeByStream = Object.entries({
  [outlookStream]: "application/vnd.ms-outlook",
  WordDocument: "application/msword",
  Workbook: "application/vnd.ms-excel",
  Book: "application/vnd.ms-excel",
  "PowerPoint Document": "application/vnd.ms-powerpoint",
});

async function identifyCompound(source: Source): Promise<Identified> {
  if (source.bytes.toString("latin1", 0, 2) === "PK") return identifyFile(source);
  const streams = await rootStreamsOf(source.bytes);
  const mediaType = typeByStream.find(([name]) => streams.has(name))?.[1] ?? "application/x-cfb";
  return { mediaType, format: formatOf[mediaType], source };
}

async function rootStreamsOf(bytes: Buffer): Promise<ReadonlySet<string>> {
  const { default: cfb } = await load(import("cfb"));
  return new Set(cfb.read(bytes, { type: "buffer" }).FullPaths.map((path) => path.slice(path.indexOf("/") + 1)));
}
