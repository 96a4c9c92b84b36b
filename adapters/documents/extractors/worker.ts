import { INVOICE_DATA_NAME, type StatedFacts } from "../../../domain/documents/fields/field.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Attachment, Extraction } from "../../../services/documents/ports/extractor.ts";
import { assemble } from "./assemble.ts";
import { type FatalPages, Gaps } from "./gaps.ts";
import { type Format, identify } from "./identify.ts";
import { serve } from "./pool/serve.ts";
import { load, type Reader, type Source } from "./reader.ts";
import { withStandIns } from "./stand-in.ts";
import { Unreadable, unreadable } from "./unreadable.ts";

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
  signed: () => import("./formats/signed.ts"),
  spreadsheet: () => import("./formats/spreadsheet.ts"),
  text: () => import("./formats/text.ts"),
  tnef: () => import("./formats/tnef.ts"),
  zip: () => import("./formats/zip.ts"),
};

const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

const sourceOf = (bytes: Uint8Array, password: string | undefined, fatalPages: FatalPages = {}): Source => ({
  bytes: bufferOf(bytes),
  password,
  fatalPages,
  gaps: new Gaps(),
});

const unsupported = (mediaType: string): Unreadable =>
  new Unreadable(
    "unsupported",
    mediaType === "application/octet-stream"
      ? "The file is of no known type. If it is text, save it as UTF-8."
      : `Files of type ${mediaType} are not read.`,
  );

const INVOICE_ROOT = /<(?:\w+:)?(?:CrossIndustry(?:Invoice|Document)|Invoice|CreditNote)\s/;

/** The data of an electronic invoice, if the file is one or is a PDF that embeds one. */
async function statedBy(format: Format, text: string, files: readonly Attachment[]): Promise<StatedFacts | undefined> {
  const embedded = format === "pdf" && files.find(({ name }) => INVOICE_DATA_NAME.test(name));
  const xml = embedded ? bufferOf(embedded.bytes).toString() : format === "text" && text.startsWith("<") ? text : "";
  return INVOICE_ROOT.test(xml) ? (await load(import("./formats/invoice-data.ts"))).statedIn(xml) : undefined;
}

async function extract(bytes: Uint8Array, password?: string, fatalPages?: FatalPages): Promise<Extraction> {
  let mediaType = "application/octet-stream";
  try {
    const file = await identify(sourceOf(bytes, password, fatalPages));
    mediaType = file.mediaType;
    if (!file.format) throw unsupported(mediaType);

    const { body, usedOcr, attachments: files = [] } = await (await load(readers[file.format]())).read(file.source);
    const attachments = withStandIns(bytes, files);
    const { gaps } = file.source;
    const assembled = assemble(body);
    if (!assembled.text && attachments.length === 0) {
      if (gaps.first) throw gaps.first;
      const reason = usedOcr ? "OCR found no legible text." : "The file holds no text.";
      const isPicture = file.format === "image" && (await thumbnail(bytes)) !== undefined;
      return { status: "no-text", reason, mediaType, attachments, ...(isPicture && { isPicture }) };
    }
    const method = `local:${file.format}${usedOcr ? "+ocr" : ""}`;
    const stated = await statedBy(file.format, assembled.text, attachments);
    return {
      status: "extracted",
      mediaType,
      method,
      attachments,
      ...assembled,
      ...(stated && { stated }),
      ...(file.format === "image" && (await isPhoto(bytes)) && { isPicture: true }),
      ...(gaps.first && { gaps: gaps.describe() }),
    };
  } catch (error) {
    const { status, message } = unreadable(error);
    return { status, reason: message, mediaType, attachments: [] };
  }
}

async function unpack(bytes: Uint8Array, password?: string): Promise<readonly Attachment[]> {
  try {
    const { format, source } = await identify(sourceOf(bytes, password));
    return withStandIns(bytes, (format && (await (await load(readers[format]())).unpack?.(source))) ?? []);
  } catch (error) {
    if (error instanceof HeddleError) throw error;
    return [];
  }
}

async function thumbnail(bytes: Uint8Array): Promise<Uint8Array | undefined> {
  const { thumbnailOf } = await load(import("./formats/image.ts"));
  return thumbnailOf(bufferOf(bytes)).catch(() => undefined);
}

async function isPhoto(bytes: Uint8Array): Promise<boolean> {
  const jpeg = await thumbnail(bytes);
  return jpeg !== undefined && !(await (await import("./formats/image.ts")).isMostlyPaper(jpeg));
}

serve({ extract, unpack, thumbnail });
