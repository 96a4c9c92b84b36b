import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { degrees } from "@cantoo/pdf-lib";
import { docxFromXml, drawnPdf, drawScan, scannedPdfOf, scanOf } from "../support/documents.ts";
import { useExtractor } from "./use-extractor.ts";

const sharp = createRequire(import.meta.url)("sharp");
const { extract, textOf } = useExtractor();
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
