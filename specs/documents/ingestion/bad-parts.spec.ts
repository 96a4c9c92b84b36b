import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { PDFName } from "@cantoo/pdf-lib";
import { utils, write } from "@e965/xlsx";
import { jest } from "@jest/globals";
import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { unzipSync } from "fflate";
import sharp from "sharp";
import { limits } from "../../../adapters/documents/extractors/limits.ts";
import { install } from "../../support/installation.ts";
import { range, scratchFolder } from "../../support/scratch.ts";
import { docxFromXml, drawnPdf, mailOf, relationshipsOf, scanOf, wordParagraph, zipOf } from "../support/documents.ts";
import { documentsOf } from "../support/listing.ts";

const DAMAGED = "The file is damaged or cut short.";

let mesh;
let partitions = 0;

beforeAll(async () => {
  jest.replaceProperty(limits, "memoryBytes", 600 * 2 ** 20);
  mesh = await (await install()).open();
});

async function ingest(files: Record<string, string | Uint8Array>) {
  const partition = `p${++partitions}`;
  const { problems } = await mesh.ingest(scratchFolder(files), { partition });
  const documents = (await documentsOf(mesh)).filter(({ node }) => node.startsWith(`${partition}/`));
  const named = Object.fromEntries(documents.map((one) => [one.paths[0] ?? one.attachedTo[0].name, one]));
  return {
    named,
    texts: Object.fromEntries(Object.entries<any>(named).flatMap(([name, { text }]) => (text ? [[name, text]] : []))),
    problems: Object.fromEntries(problems.map(({ path, status, reason }) => [path, `${status}: ${reason}`])),
  };
}

/** Where an entry's local header, packed bytes and record in the directory start. */
function offsetsOf(zip: Buffer, name: string) {
  const record = zip.lastIndexOf(name) - 46;
  const header = zip.readUInt32LE(record + 42);
  return { record, header, data: header + 30 + name.length + zip.readUInt16LE(header + 28) };
}

function garbled(zip: Buffer, name: string): Buffer {
  const { data } = offsetsOf(zip, name);
  return zip.fill(0xff, data, data + 4);
}

test("each bad entry of a ZIP is reported by name, and the others are read", async () => {
  const bad = ["method", "data", "header", "checksum", "large", "crowded"];
  const zip = zipOf(Object.fromEntries([...bad, "../good"].map((name) => [`${name}.txt`, `Text of ${name}.`])));
  const at = (name: string) => offsetsOf(zip, `${name}.txt`);
  zip.writeUInt16LE(14, at("method").record + 10);
  zip.writeUInt16LE(14, at("method").header + 8);
  garbled(zip, "data.txt");
  zip.write("XX", at("header").header);
  zip.writeUInt32LE(1, at("checksum").record + 16);
  zip.writeUInt32LE(2 ** 30, at("large").record + 24);
  for (const name of ["data", "header"]) zip.writeUInt32LE(200 * 2 ** 20, at(name).record + 24);
  zip.writeUInt32LE(201 * 2 ** 20, at("crowded").record + 24);

  const { texts, problems } = await ingest({ "a.zip": zip });
  expect(texts).toEqual({ "../good.txt": "Text of ../good." });
  expect(problems).toEqual({
    "a.zip › method.txt": "unsupported: The file is compressed or encrypted by a method that is not read.",
    "a.zip › data.txt": `failed: ${DAMAGED}`,
    "a.zip › header.txt": `failed: ${DAMAGED}`,
    "a.zip › checksum.txt": `failed: ${DAMAGED}`,
    "a.zip › large.txt": "failed: The file is larger than 256 MiB.",
    "a.zip › crowded.txt": "failed: With this file, its archive expands to more than 512 MiB.",
  });
});

test("a ZIP whose directory breaks off gives the entries before the break", async () => {
  const zip = zipOf({ "first.txt": "First.", "second.txt": "Second." });
  zip.write("XX", offsetsOf(zip, "second.txt").record);
  expect(await ingest({ "a.zip": zip })).toMatchObject({
    texts: { "first.txt": "First." },
    problems: { "a.zip": `partial: Text is missing from the rest of the archive. ${DAMAGED}` },
  });
});

test("an encrypted entry beside plain ones waits for its own password", async () => {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  await writer.add("aes.txt", new TextReader("Under AES."), { password: "sesame" });
  await writer.add("old.txt", new TextReader("Under the old cipher."), { password: "sesame", zipCrypto: true });
  await writer.add("plain.txt", new TextReader("Plain."));
  const { texts, problems, named } = await ingest({ "a.zip": await writer.close() });
  const locked = "needs-password: The file is encrypted, and needs its password.";
  expect([texts, problems]).toEqual([
    { "plain.txt": "Plain." },
    { "a.zip › aes.txt": locked, "a.zip › old.txt": locked },
  ]);

  const secret = join(scratchFolder({}), "password");
  const opened = async (name: string, password: string) => {
    writeFileSync(secret, password);
    await mesh.documents.reparse(named[name].node, { password: `file:${secret}` });
    const { text, reason } = await mesh.documents.get(named[name].node, { text: true });
    return reason ?? text;
  };
  expect(await opened("aes.txt", "wrong")).toBe("The password does not open the file.");
  expect(await opened("aes.txt", "sesame")).toBe("Under AES.");
  expect(await opened("old.txt", "sesame")).toBe("Under the old cipher.");
});

test("a garbled or cut message of a mailbox does not run into its neighbours", async () => {
  const envelope = "From ada@example.com Mon Jan  1 00:00:00 2024\n";
  const garbage = range(400)
    .map((n) => String.fromCharCode(1 + (n % 8)))
    .join("");
  const messages = [
    `${garbage}\n\n`,
    `${mailOf({ text: "Cut sho" })}`,
    `${mailOf({ text: "Whole." })}\n`,
    `${garbage}.`,
  ];
  const { texts, problems } = await ingest({ "a.mbox": messages.map((one) => envelope + one).join("") });
  expect(texts).toEqual({
    "message-2.eml": expect.stringMatching(/\n\nCut sho$/),
    "message-3.eml": expect.stringMatching(/\n\nWhole\.$/),
  });
  expect(Object.keys(problems)).toEqual(["a.mbox › message-1.eml", "a.mbox › message-4.eml"]);
});

test("a mail is read despite an attachment's overlong header, and its attachments despite its body", async () => {
  const attachments = [{ name: "note.txt", bytes: Buffer.from("Attached.") }];
  const mail = (text: string) => mailOf({ text, attachments }).toString();
  const { texts, problems } = await ingest({
    "header.eml": mail("Hello.").replace("Content-Disposition", `X-Junk: ${"x".repeat(2 ** 21)}\r\n$&`),
    "body.eml": mail("<div>".repeat(20_000)).replace("text/plain", "text/html"),
  });
  expect(texts).toMatchObject({ "header.eml": expect.stringMatching(/Hello\.$/), "note.txt": "Attached." });
  expect(problems).toEqual({ "body.eml": expect.stringMatching(/^partial: Text is missing from the body/) });
});

const withSecondPage = (spoil: (pdf, page) => void) =>
  drawnPdf((pdf, font) => {
    pdf.addPage().drawText("One.", { font });
    const second = pdf.addPage().node;
    pdf.addPage().drawText("Three.", { font });
    spoil(pdf, second);
  });

const deflated = (bytes: Uint8Array) => (pdf, page) =>
  page.addContentStream(pdf.context.register(pdf.context.stream(bytes, { Filter: "FlateDecode" })));

test("a bad page of a PDF is reported by number, and the others keep theirs", async () => {
  const { texts, problems, named } = await ingest({
    "garbled.pdf": await withSecondPage(deflated(Uint8Array.of(0x78, 0x9c, 0xff, 0xff, 0xff))),
    "headless.pdf": await withSecondPage(deflated(Uint8Array.of(1, 2, 3, 4))),
    "swelling.pdf": await withSecondPage(
      deflated(new Uint8Array(deflateSync(Buffer.alloc(500 * 2 ** 20, " "), { level: 1 }))),
    ),
    "gone.pdf": await withSecondPage((pdf, page) => pdf.context.delete(pdf.context.getObjectRef(page))),
    "lost.pdf": await withSecondPage((pdf, page) => {
      page.set(PDFName.of("Kids"), pdf.context.obj(7));
      page.set(PDFName.of("Type"), PDFName.of("Pages"));
    }),
  });
  const missing = "partial: Text is missing from page 2.";
  expect(problems).toEqual({
    "garbled.pdf": `${missing} ${DAMAGED}`,
    "headless.pdf": `${missing} ${DAMAGED}`,
    "gone.pdf": `${missing} ${DAMAGED}`,
    "lost.pdf": `${missing} ${DAMAGED}`,
    "swelling.pdf": `${missing} The parser needed more than 600 MiB of memory.`,
  });
  expect(Object.values(texts)).toEqual(Array(5).fill("One.\n\nThree."));
  expect(named["garbled.pdf"]).toMatchObject({ status: "indexed", reason: expect.stringContaining("page 2") });
}, 120_000);

test("a bad frame of a TIFF is reported, and the other frames are read", async () => {
  const frames = ["The first page.", "The second page.", "The third page."].map(scanOf);
  const tiff = await sharp(frames, { join: { animated: true } })
    .tiff({ compression: "deflate" })
    .toBuffer();
  // Each frame's pixels lie before its directory, so the second's follow the first directory.
  const first = tiff.readUInt32LE(4);
  const second = tiff.readUInt32LE(first + 2 + 12 * tiff.readUInt16LE(first));
  const { texts, problems } = await ingest({
    "garbled.tif": Buffer.from(tiff).fill(0xff, first + 600, second),
    "cut.tif": tiff.subarray(0, second - 100),
  });
  expect(texts).toEqual({ "garbled.tif": "The first page.\n\nThe third page.", "cut.tif": "The first page." });
  expect(problems).toEqual({
    "garbled.tif": `partial: Text is missing from page 2. ${DAMAGED}`,
    "cut.tif": `partial: Text is missing from page 2 onwards. ${DAMAGED}`,
  });
}, 120_000);

test("a bad sheet, slide or header is reported, and the rest of the file is read", async () => {
  const book = utils.book_new();
  for (const name of ["A", "B", "C"]) utils.book_append_sheet(book, utils.aoa_to_sheet([[`In ${name}`]]), name);
  const parts = unzipSync(write(book, { type: "buffer", bookType: "xlsx" }));
  const second = "xl/worksheets/sheet2.xml";
  const slides = zipOf({
    "ppt/presentation.xml": '<p:sldIdLst><p:sldId r:id="rId1"/><p:sldId r:id="rId2"/></p:sldIdLst>',
    "ppt/_rels/presentation.xml.rels": relationshipsOf(range(2).map((n) => ["slide", `slide${n}.xml`])),
    ...Object.fromEntries(range(2).map((n) => [`ppt/slide${n}.xml`, `<p:sld><a:t>Slide ${n + 1}</a:t></p:sld>`])),
  });
  const { texts, problems } = await ingest({
    "garbled.xlsx": garbled(zipOf(parts), second),
    "cut.xlsx": zipOf({ ...parts, [second]: parts[second].subarray(0, -40) }),
    "a.pptx": garbled(slides, "ppt/slide0.xml"),
    "a.docx": garbled(docxFromXml(wordParagraph("Body."), { header: wordParagraph("Head.") }), "word/header.xml"),
  });
  const sheets = "A\nIn A\n\nC\nIn C";
  expect(texts).toEqual({ "garbled.xlsx": sheets, "cut.xlsx": sheets, "a.pptx": "Slide 2", "a.docx": "Body." });
  expect(problems).toEqual({
    "garbled.xlsx": `partial: Text is missing from sheet 2. ${DAMAGED}`,
    "cut.xlsx": `partial: Text is missing from sheet 2. ${DAMAGED}`,
    "a.pptx": `partial: Text is missing from page 1. ${DAMAGED}`,
    "a.docx": `partial: Text is missing from a header, footer, note or chart. ${DAMAGED}`,
  });
});
