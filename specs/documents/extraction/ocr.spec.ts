import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { degrees } from "@cantoo/pdf-lib";
import {
  docxFromXml,
  drawnPdf,
  drawScan,
  relationshipsOf,
  scannedPdfOf,
  scanOf,
  wordParagraph,
  zipOf,
} from "../support/documents.ts";
import { useExtractor } from "./use-extractor.ts";
import { workbookOf } from "./workbook.ts";

const sharp = createRequire(import.meta.url)("sharp");
const { extractor, extract, textOf } = useExtractor();
const note = "The parcel arrived on Monday morning.\nPlease collect it from the front desk.";

test.each([
  ["English", note],
  ["German", "Vielen Dank für die Prüfung der Verträge.\nMit freundlichen Grüßen aus Köln"],
  ["French", "Nous avons reçu votre lettre à Noël.\nLa fenêtre a été réparée dès le matin."],
  ["English with loan words", "Her fiancée left the café, and wrote a naïve résumé of the soirée."],
  [
    "English beside French",
    "Please return the form to the office.\nVeuillez le renvoyer à notre bureau dès que possible.",
  ],
])("%s is read without configuration", async (_, text) => {
  expect(await extract(scanOf(text))).toMatchObject({ text, mediaType: "image/png", method: "local:image+ocr" });
});

test.each([90, 180, 270, -8, 13])("a picture that is turned by %d degrees is read", async (angle) => {
  expect(await textOf(await sharp(scanOf(note)).rotate(angle, { background: "white" }).jpeg().toBuffer())).toBe(note);
});

test("on a slightly skewed scan, each amount stays beside its label", async () => {
  const rows = [
    "Repair of the roof",
    "Scaffolding for one week",
    "Removal of waste",
    "Travel and parking",
    "Total due",
  ].map((label, row) => [label, `${row + 1}25.50`]);
  const columns = [0, 1].map((column) => ({
    input: scanOf(rows.map((row) => row[column]).join("\n")),
    left: column * 1300,
    top: 0,
  }));
  const page = await sharp(columns[0].input)
    .extend({ right: 1300, background: "white" })
    .composite(columns)
    .png()
    .toBuffer();
  const text = await textOf(await sharp(page).rotate(1.5, { background: "white" }).png().toBuffer());
  expect(text.split(/\n+/).map((line) => line.split(/\s(?=\d)/))).toEqual(rows);
});

test("each frame of a TIFF is a page", async () => {
  const frames = [scanOf("This is the first page"), scanOf("This is the second page")];
  const tiff = await sharp(frames, { join: { animated: true } })
    .tiff()
    .toBuffer();
  expect(await extract(tiff)).toMatchObject({
    text: "This is the first page\n\nThis is the second page",
    pageStarts: [0, 24],
  });
});

test("a picture of something other than text gives no noise", async () => {
  const grain = createHash("shake256", { outputLength: 120 * 90 * 3 }).digest();
  const gravel = sharp(grain, { raw: { width: 120, height: 90, channels: 3 } }).resize(800);
  expect(await extract(await gravel.jpeg().toBuffer())).toMatchObject({ status: "no-text", mediaType: "image/jpeg" });
});

test("a scanned page is read, with the boxes of its lines", async () => {
  const outcome = await extract(await scannedPdfOf(note));
  expect(outcome).toMatchObject({ text: note, method: "local:pdf+ocr" });
  expect(outcome.lineBoxes[0].slice(0, 3)).toEqual([0, expect.closeTo(0.09, 2), expect.closeTo(0.054, 2)]);
});

test("an upside-down page has its boxes where the lines are shown", async () => {
  const pdf = await drawnPdf((document) => {
    const page = document.addPage([595, 842]);
    page.setRotation(degrees(180));
    return drawScan(document, page, note);
  });
  const [, x, y, w, h] = (await extract(pdf)).lineBoxes[0];
  expect([x + w, y + h]).toEqual([expect.closeTo(0.91, 2), expect.closeTo(0.946, 2)]);
});

test("a picture of text is read in its place among a page's own text", async () => {
  const pdf = await drawnPdf(async (document, font) => {
    const page = document.addPage([595, 842]);
    page.drawText("They wrote:", { x: 56, y: 780, font, size: 11 });
    page.drawText("We replied at once.", { x: 56, y: 400, font, size: 11 });
    await drawScan(document, page, note, 700);
  });
  expect(await textOf(pdf)).toBe(`They wrote:\n\n${note}\n\nWe replied at once.`);
});

test("a scan that already has a text layer is not read again", async () => {
  const pdf = await drawnPdf(async (document, font) => {
    const page = document.addPage([595, 842]);
    await drawScan(document, page, note);
    page.drawText(note, { x: 54, y: 788, font, size: 11.5, lineHeight: 16, opacity: 0 });
  });
  expect(await extract(pdf)).toMatchObject({ text: note, method: "local:pdf" });
});

test("a Word file that holds only a pasted scan is read", async () => {
  const docx = docxFromXml("<w:p/>", { image: scanOf(note) });
  expect(await extract(docx)).toMatchObject({ text: note, method: "local:docx+ocr" });
});

test("a HEIC photo is read and shown upright, and half of one fails", async () => {
  // sharp cannot write this format, so the file is stored. It is 200 by 900 pixels, with an order to turn it.
  const heic = readFileSync("specs/fixtures/sideways-note.heic");
  expect(await extract(heic)).toMatchObject({ text: note.split("\n")[0], mediaType: "image/heic" });
  expect(await sharp(await extractor.thumbnail(heic)).metadata()).toMatchObject({ width: 768, height: 171 });
  expect(await extract(heic.subarray(0, heic.length / 2))).toMatchObject({ status: "failed" });
});

describe("a text layer", () => {
  const layered = (layer: string, shown = note) =>
    drawnPdf(async (document, font) => {
      const page = document.addPage([595, 842]);
      await drawScan(document, page, shown);
      page.drawText(layer, { x: 54, y: 788, font, size: 11.5, lineHeight: 16, opacity: 0 });
    });

  test.each([
    ["figures for letters", "The parce1 arrived 0n Monday m0rning.\nP1ease collect it from the fr0nt desk."],
    ["a space after each letter", note.replace(/ /g, "").replace(/./g, "$& ")],
  ])("of a scan that has %s is replaced", async (_, layer) => {
    expect(await extract(await layered(layer))).toMatchObject({ text: note, method: "local:pdf+ocr" });
  });

  test("that only looks odd is kept, because OCR reads the same", async () => {
    const code = "call sha1sum and md5sum with utf8mode";
    expect(await textOf(await layered(`${code} now`, code))).toBe(`${code} now`);
  });
});

describe("a picture beside text is read in", () => {
  const picture = (centimetres: number) =>
    `<p:pic><a:blip r:embed="rId1"/><a:ext cx="${centimetres * 360_000}" cy="${centimetres * 120_000}"/></p:pic>`;
  const [png, image] = [scanOf(note), relationshipsOf([["image", "/media/1.png"]])];
  const word = (content: string) =>
    zipOf({
      "word/document.xml": `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:p="p" xmlns:a="a" xmlns:r="r"><w:body>${wordParagraph("See")}<w:p>${content}</w:p></w:body></w:document>`,
      "word/_rels/document.xml.rels": image,
      "media/1.png": png,
    });

  test("a DOCX, unless it is as small as a logo, or deleted", async () => {
    expect(await extract(word(picture(15)))).toMatchObject({ text: `See\n\n${note}`, method: "local:docx+ocr" });
    for (const content of [picture(5), `<w:del w:id="1">${picture(15)}</w:del>`]) {
      expect(await extract(word(content))).toMatchObject({ text: "See", method: "local:docx" });
    }
  });

  test("a PPTX, on the first slide that shows it", async () => {
    const slide = `<p:sld><a:p><a:t>See</a:t></a:p>${picture(15)}</p:sld>`;
    const pptx = zipOf({
      "ppt/presentation.xml": '<p:presentation><p:sldId r:id="rId1"/><p:sldId r:id="rId1"/></p:presentation>',
      "ppt/_rels/presentation.xml.rels": relationshipsOf([["slide", "slide.xml"]]),
      "ppt/slide.xml": slide,
      "ppt/_rels/slide.xml.rels": image,
      "media/1.png": png,
    });
    expect(await textOf(pptx)).toBe(`See\n\n${note}\n\nSee`);
  });

  test("an XLSX", async () => {
    const xlsx = workbookOf([["See"]], {
      "xl/worksheets/_rels/sheet1.xml.rels": relationshipsOf([["drawing", "../drawings/drawing1.xml"]]),
      "xl/drawings/drawing1.xml": `<xdr:wsDr>${picture(15)}</xdr:wsDr>`,
      "xl/drawings/_rels/drawing1.xml.rels": image,
      "media/1.png": png,
    });
    expect(await textOf(xlsx)).toBe(`Costs\nSee\n${note}`);
  });

  test("an ODT", async () => {
    const frame = '<draw:frame svg:width="6in" svg:height="2in"><draw:image xlink:href="Pictures/1.png"/></draw:frame>';
    const odt = zipOf({
      mimetype: "application/vnd.oasis.opendocument.text",
      "content.xml": `<office:text><text:p>See${frame}</text:p></office:text>`,
      "Pictures/1.png": png,
    });
    expect(await textOf(odt)).toBe(`See\n\n${note}`);
  });
});
