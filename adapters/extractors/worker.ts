import { HeddleError, messageOf } from "../../domain/errors.ts";
import type { Attachment, Extraction } from "../../services/ports/extractor.ts";
import { assemble } from "./assemble.ts";
import { type Format, identify } from "./identify.ts";
import { serve } from "./pool/serve.ts";
import { load, type Reader, type Source, Unreadable } from "./reader.ts";

const readers: Record<Format, () => Promise<Reader>> = {
  doc: () => import("./formats/doc.ts"),
  docx: () => import("./formats/docx.ts"),
  html: () => import("./formats/html.ts"),
  image: () => import("./formats/image.ts"),
  mail: () => import("./formats/mail.ts"),
  mbox: () => import("./formats/mbox.ts"),
  msg: () => import("./formats/msg.ts"),
  opendocument: () => import("./formats/opendocument.ts"),
  pdf: () => import("./pdf/pdf.ts"),
  pptx: () => import("./formats/pptx.ts"),
  rtf: () => import("./formats/rtf.ts"),
  spreadsheet: () => import("./formats/spreadsheet.ts"),
  text: () => import("./formats/text.ts"),
  zip: () => import("./formats/zip.ts"),
};

const sourceOf = (bytes: Uint8Array, password: string | undefined): Source => ({
  bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
  password,
});

/** Throws what is not the file's fault. A parser's own message is dropped, since it may quote the document. */
function unreadable(error: unknown): Unreadable {
  if (error instanceof HeddleError) throw error;
  if (error instanceof Unreadable) return error;
  const exhausted = /call stack|allocation failed|invalid string length/i.test(messageOf(error));
  return new Unreadable(
    "failed",
    exhausted ? "The file is too large or too deeply nested for its parser." : "The file is damaged or cut short.",
  );
}

async function extract(bytes: Uint8Array, password?: string): Promise<Extraction> {
  let mediaType = "application/octet-stream";
  try {
    const file = await identify(sourceOf(bytes, password));
    mediaType = file.mediaType;
    if (!file.format) throw new Unreadable("unsupported", `Files of type ${mediaType} are not read.`);

    const { body, usedOcr, attachments = [] } = await (await load(readers[file.format]())).read(file.source);
    const assembled = assemble(body);
    if (!assembled.text && attachments.length === 0) {
      const reason = usedOcr ? "OCR found no legible text." : "The file holds no text.";
      const isPicture = file.format === "image" && (await thumbnail(bytes)) !== undefined;
      return { status: "no-text", reason, mediaType, attachments, ...(isPicture && { isPicture }) };
    }
    const method = `local:${file.format}${usedOcr ? "+ocr" : ""}`;
    return { status: "extracted", mediaType, method, attachments, ...assembled };
  } catch (error) {
    const { status, message } = unreadable(error);
    return { status, reason: message, mediaType, attachments: [] };
  }
}

async function unpack(bytes: Uint8Array, password?: string): Promise<readonly Attachment[]> {
  try {
    const { format, source } = await identify(sourceOf(bytes, password));
    return (format && (await (await load(readers[format]())).unpack?.(source))) ?? [];
  } catch (error) {
    if (error instanceof HeddleError) throw error;
    return [];
  }
}

async function thumbnail(bytes: Uint8Array): Promise<Uint8Array | undefined> {
  const { thumbnailOf } = await load(import("./formats/image.ts"));
  return thumbnailOf(sourceOf(bytes, undefined).bytes).catch(() => undefined);
}

serve({ extract, unpack, thumbnail });
