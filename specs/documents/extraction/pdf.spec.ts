import { degrees, PDFName } from "@cantoo/pdf-lib";
import { drawnPdf, pdfOf } from "../support/documents.ts";
import { useExtractor } from "./use-extractor.ts";

const { extractor, extract, textOf } = useExtractor();

/** One page with texts at the given points, drawn in the given order. */
const placed = (texts: [string, number, number][], more = (_pdf, _page): unknown => undefined) =>
  drawnPdf((pdf, font) => {
    const page = pdf.addPage([600, 800]);
    for (const [text, x, y] of texts) page.drawText(text, { x, y, font, size: 10 });
    return more(pdf, page);
  });

const acrossThePage = (rows: string[][]) =>
  placed(rows.flatMap((row, line) => row.map((text, column): any => [text, 30 + column * 190, 700 - line * 12])));

test("a form in XFA alone is reported, and not taken for the notice on its only page", async () => {
  const form = await drawnPdf((pdf, font) => {
    pdf.addPage().drawText("Please wait...", { font });
    const XFA = pdf.context.register(pdf.context.stream("<xdp:xdp/>"));
    pdf.catalog.set(PDFName.of("AcroForm"), pdf.context.obj({ Fields: [], XFA }));
  });
  expect((await extract(form)).gaps).toBe("Text is missing from the form. Forms in XFA alone are not read.");
});

test("lines, paragraphs and pages are kept, and an empty page keeps its number", async () => {
  const outcome = await extract(await pdfOf(["Ada Finch\n1 Mill Lane\n\nDear Ben,", "", "Yours, Ada"]));
  expect(outcome).toMatchObject({
    status: "extracted",
    mediaType: "application/pdf",
    method: "local:pdf",
    text: "Ada Finch\n1 Mill Lane\n\nDear Ben,\n\nYours, Ada",
    pageStarts: [0, 34, 34],
  });
});

test("each line has its offset and its box, as the page is shown", async () => {
  const near = (...fractions: number[]) => fractions.map((fraction) => expect.closeTo(fraction, 1.7));
  const texts: any = [
    ["First line", 60, 720],
    ["Second line", 300, 400],
  ];
  expect((await extract(await placed(texts))).lineBoxes).toEqual([
    [0, ...near(0.1, 0.09, 0.06, 0.014)],
    [12, ...near(0.5, 0.49, 0.087, 0.014)],
  ]);
  const turned = await extract(await placed(texts, (_, page) => page.setRotation(degrees(90))));
  expect(turned.lineBoxes[0]).toEqual([0, ...near(0.897, 0.1, 0.014, 0.06)]);
});

test("columns of prose are read one after another, even when drawn across the page", async () => {
  const columns = [
    ["The ferry leaves at dawn", "and reaches the island by", "noon if the sea stays calm."],
    ["Tickets are sold on board", "or at the harbour office", "until an hour before then."],
    ["Dogs travel free of charge", "but must stay on the deck", "for the whole of the trip."],
  ];
  const rows = [0, 1, 2].map((line) => columns.map((column) => column[line]));
  expect(await textOf(await acrossThePage(rows))).toBe(columns.map((column) => column.join("\n")).join("\n\n"));
});

test("a table is read row by row", async () => {
  const rows = [
    ["Desk with two drawers", "Delivered on 4 March", "420.00"],
    ["Chair with arm rests", "Delivered on 6 March", "185.00"],
    ["Lamp for the desk", "Not yet in stock", "35.00"],
  ];
  expect(await textOf(await acrossThePage(rows))).toBe(rows.map((row) => row.join("\t")).join("\n"));
});

test("a word that is broken at the end of a line is whole again", async () => {
  const pdf = await pdfOf(["Die Neben-\nkosten, Haus-\nund Hofkosten in Baden-\nWürttemberg"]);
  expect(await textOf(pdf)).toBe("Die Nebenkosten, Haus-\nund Hofkosten in Baden-\nWürttemberg");
});

test("a form's values stand beside their labels", async () => {
  const labels: any = [
    ["First name", 30, 700],
    ["Surname", 260, 700],
    ["Urgent", 50, 688],
    ["Paid", 280, 688],
  ];
  const form = await placed(labels, (pdf, page) => {
    const fields = pdf.getForm();
    for (const [value, x] of [
      ["Ada", 90],
      ["Finch", 310],
    ] as const) {
      const field = fields.createTextField(value);
      field.setText(value);
      field.addToPage(page, { x, y: 697, width: 100, height: 12 });
    }
    for (const x of [35, 265]) fields.createCheckBox(`box${x}`).addToPage(page, { x, y: 686, width: 10, height: 10 });
    fields.getCheckBox("box35").check();
  });
  expect(await textOf(form)).toBe("First name Ada\tSurname Finch\n☒ Urgent\tPaid");
});

test("embedded files are attachments", async () => {
  const bytes = await placed([["Invoice", 30, 700]], (pdf) => pdf.attach(new Uint8Array([65, 66]), "invoice.xml"));
  const { attachments } = await extract(bytes);
  expect(attachments.map(({ name, bytes }) => [name, [...bytes]])).toEqual([["invoice.xml", [65, 66]]]);
  expect(await extractor.unpack(bytes)).toEqual(attachments);
});

test("an encrypted PDF needs its password, unless only its owner has one", async () => {
  const encrypted = (passwords) => placed([["Salary review", 30, 700]], (pdf) => pdf.encrypt(passwords));
  const pdf = await encrypted({ userPassword: "sesame", ownerPassword: "owner" });
  expect(await extract(pdf)).toMatchObject({ status: "needs-password", mediaType: "application/pdf" });
  expect(await extract(pdf, "wrong")).toMatchObject({ reason: "The password does not open the file." });
  expect(await textOf(pdf, "sesame")).toBe("Salary review");
  expect(await textOf(await encrypted({ ownerPassword: "owner" }))).toBe("Salary review");
});

test("a PDF of blank pages has no text", async () => {
  expect(await extract(await pdfOf(["", ""]))).toMatchObject({ status: "no-text", reason: "The file holds no text." });
});
