// Builders of small documents. The same arguments give the same bytes.
import { createRequire } from "node:module";
import { PDFDocument, StandardFonts } from "@cantoo/pdf-lib";
import { strToU8, zipSync } from "fflate";

const require = createRequire(import.meta.url);
const a4: [number, number] = [595, 842];

type Content = string | Uint8Array;

/** A PDF that `draw` fills, with Helvetica at hand. */
export async function drawnPdf(draw: (pdf: PDFDocument, font: any) => unknown): Promise<Buffer> {
  const pdf = await PDFDocument.create({ updateMetadata: false });
  await draw(pdf, await pdf.embedFont(StandardFonts.Helvetica));
  return Buffer.from(await pdf.save());
}

/** A page for each string, in Latin letters. Long lines wrap, and about 50 lines fit. */
export const pdfOf = (pages: string[]): Promise<Buffer> =>
  drawnPdf((pdf, font) => {
    for (const text of pages) {
      const page = pdf.addPage(a4);
      let y = 780;
      for (const line of text.split("\n").flatMap((long) => wrapped(long, 90))) {
        page.drawText(line, { x: 56, y, font, size: 11 });
        y -= 14;
      }
    }
  });

const wrapped = (line: string, columns: number): string[] =>
  line.match(new RegExp(`\\S.{0,${columns - 1}}(?=\\s|$)|\\S+`, "g")) ?? [""];

export const zipOf = (entries: Record<string, Content>): Buffer =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(entries).map(([name, data]) => [name, typeof data === "string" ? strToU8(data) : data]),
      ),
      { mtime: new Date(2024, 0, 1) },
    ),
  );

const schemas = "http://schemas.openxmlformats.org";

/** An Office part's relationships, as kind and target. Their ids are rId1, rId2 and so on. */
export const relationshipsOf = (targets: [kind: string, target: string][]): string =>
  `<Relationships xmlns="${schemas}/package/2006/relationships">${targets
    .map(
      ([kind, target], index) =>
        `<Relationship Id="rId${index + 1}" Type="${schemas}/officeDocument/2006/relationships/${kind}" Target="${target}"/>`,
    )
    .join("")}</Relationships>`;

export const wordParagraph = (text: string): string =>
  `<w:p><w:r><w:t xml:space="preserve">${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</w:t></w:r></w:p>`;

/** A DOCX from the XML of its body and of further parts, such as `header`. A part given as bytes is stored as it is. */
export function docxFromXml(body: string, parts: Record<string, Content> = {}): Buffer {
  const namespaces = `xmlns:w="${schemas}/wordprocessingml/2006/main" xmlns:v="urn:schemas-microsoft-com:vml"`;
  return zipOf({
    "[Content_Types].xml": `<Types xmlns="${schemas}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`,
    "_rels/.rels": relationshipsOf([["officeDocument", "word/document.xml"]]),
    "word/document.xml": `<w:document ${namespaces}><w:body>${body}</w:body></w:document>`,
    "word/_rels/document.xml.rels": relationshipsOf(Object.keys(parts).map((kind) => [kind, `${kind}.xml`])),
    ...Object.fromEntries(
      Object.entries(parts).map(([kind, part]) => [
        `word/${kind}.xml`,
        typeof part === "string" ? `<w:${kind} ${namespaces}>${part}</w:${kind}>` : part,
      ]),
    ),
  });
}

/** A paragraph for each line. */
export const docxOf = (text: string): Buffer => docxFromXml(text.split("\n").map(wordParagraph).join(""));

type Mail = {
  from?: string;
  to?: string;
  cc?: string;
  date?: string;
  subject?: string;
  text?: string;
  attachments?: { name: string; bytes: Uint8Array }[];
};

export function mailOf({
  from = "Ada Finch <ada@example.com>",
  to = "Ben Okafor <ben@example.org>",
  cc,
  date = "Tue, 05 Mar 2024 09:30:00 +0100",
  subject = "",
  text = "",
  attachments = [],
}: Mail): Buffer {
  const body = `Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n${text}`;
  const files = attachments.map(
    ({ name, bytes }) =>
      `Content-Type: application/octet-stream\nContent-Disposition: attachment; filename="${name}"\n` +
      `Content-Transfer-Encoding: base64\n\n${Buffer.from(bytes).toString("base64").replace(/.{76}/g, "$&\n")}`,
  );
  const parts = [body, ...files].map((part) => `--=_part\n${part}\n`).join("");
  const content = files.length > 0 ? `Content-Type: multipart/mixed; boundary="=_part"\n\n${parts}--=_part--` : body;
  const headers = `From: ${from}\nTo: ${to}\n${cc ? `Cc: ${cc}\n` : ""}Date: ${date}\nSubject: ${subject}`;
  return Buffer.from(`${headers}\nMIME-Version: 1.0\n${content}\n`.replaceAll("\n", "\r\n"));
}

const scanDpi = 200;

/** A PNG of the text at 200 dpi, as wide as A4 and as high as the text needs. */
export function scanOf(text: string): Buffer {
  const { createCanvas, GlobalFonts } = require("@napi-rs/canvas");
  if (!GlobalFonts.has("Scan")) {
    GlobalFonts.registerFromPath(require.resolve("pdfjs-dist/standard_fonts/LiberationSans-Regular.ttf"), "Scan");
  }
  const lines = text.split("\n").flatMap((line) => wrapped(line, 80));
  const canvas = createCanvas(1654, 240 + lines.length * 44);
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = "black";
  context.font = "32px Scan";
  for (const [index, line] of lines.entries()) context.fillText(line, 150, 150 + index * 44);
  return canvas.toBuffer("image/png");
}

/** Draws `scanOf(text)` across a page, with its top edge `top` points above the page's foot. */
export async function drawScan(pdf: PDFDocument, page: any, text: string, top = a4[1]): Promise<void> {
  const image = await pdf.embedPng(new Uint8Array(scanOf(text)));
  const { width, height } = image.scale(72 / scanDpi);
  page.drawImage(image, { x: 0, y: top - height, width, height });
}

/** One page with a picture of the text, and no text layer. */
export const scannedPdfOf = (text: string): Promise<Buffer> => drawnPdf((pdf) => drawScan(pdf, pdf.addPage(a4), text));
