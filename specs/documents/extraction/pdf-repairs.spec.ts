import { PDFName, PDFString, StandardFontEmbedder, StandardFonts } from "@cantoo/pdf-lib";
import { drawnPdf, pdfOf } from "../support/documents.ts";
import { useExtractor } from "./use-extractor.ts";

const { extract, textOf } = useExtractor();

/** One page from the operators of its content, with Helvetica as /H and Courier as /C. Text starts as 10-point /H. */
const pageOf = (operators: string, annotations: object[] = []) =>
  drawnPdf((pdf) => {
    const font = (BaseFont: string) => ({ Type: "Font", Subtype: "Type1", BaseFont, Encoding: "WinAnsiEncoding" });
    const { node } = pdf.addPage([600, 800]);
    const content = pdf.context.stream(Buffer.from(`BT /H 10 Tf ${operators} ET`, "latin1"));
    node.set(PDFName.of("Contents"), pdf.context.register(content));
    node.set(PDFName.of("Resources"), pdf.context.obj({ Font: { H: font("Helvetica"), C: font("Courier") } }));
    node.set(
      PDFName.of("Annots"),
      pdf.context.obj(annotations.map((one: any) => pdf.context.register(pdf.context.obj(one)))),
    );
  });

const at = (x: number, y: number, text: string) => `1 0 0 1 ${x} ${y} Tm (${text}) Tj `;
const helvetica = StandardFontEmbedder.for(StandardFonts.Helvetica as any);
const widthOf = (text: string) => [...text].reduce((sum, letter) => sum + helvetica.widthOfTextAtSize(letter, 10), 0);
const linesOf = async (pdf: Promise<Buffer>) => (await textOf(await pdf)).split(/\n+/);

/** Draws each match of `pieces` where it belongs in the line. */
const piecewise = (text: string, pieces: RegExp, draw: (x: number, piece: string, index: number) => string) =>
  Array.from(text.matchAll(pieces), (match) =>
    draw(50 + widthOf(text.slice(0, match.index)), match[0], match.index),
  ).join("");

describe("text that is drawn more than once is read once", () => {
  const text = "Full bill: 1100 will follow";

  test.each([
    ["each glyph twice", /./g, [0, 0.4]],
    ["each glyph four times", /./g, [0, 0.2, 0.4, 0]],
    ["each word twice", /\S+/g, [0, 0.5]],
    ["pairs of glyphs twice", /..?/g, [0, 0]],
  ])("with %s", async (_, pieces, offsets) => {
    const operators = piecewise(text, pieces, (x, piece) => offsets.map((by) => at(x + by, 700, piece)).join(""));
    expect(await textOf(await pageOf(operators))).toBe(text);
  });

  test("with a shadow under a whole paragraph", async () => {
    const paragraph = (by: number) => at(50 + by, 700 - by, text) + at(50 + by, 688 - by, "by post");
    expect(await textOf(await pageOf(paragraph(0.8) + paragraph(0)))).toBe(`${text}\nby post`);
  });

  test("but a figure that is printed over another stays whole", async () => {
    expect(await textOf(await pageOf(at(50, 700, "1,200") + at(50, 700, "1,300")))).toMatch(/1,200\s*1,300/);
  });
});

describe("an accent that is a glyph of its own joins its letter", () => {
  const text = "Herr Hübner, Façade, Café Élan";
  const bare = text.normalize("NFD").replace(/\p{M}/gu, "");
  const accents = { ü: "¨", ç: "¸", é: "´", É: "´" };
  const accentAt = (x: number, letter: string, index: number) =>
    accents[text[index]]
      ? at(x + (widthOf(letter) - 3.33) / 2, letter === "E" ? 702.5 : 700, accents[text[index]])
      : "";

  test.each([
    ["before it", piecewise(bare, /./g, (x, letter, index) => accentAt(x, letter, index) + at(x, 700, letter))],
    ["after it", piecewise(bare, /./g, (x, letter, index) => at(x, 700, letter) + accentAt(x, letter, index))],
    ["after the whole line", at(50, 700, bare) + piecewise(bare, /./g, accentAt)],
  ])("when it is drawn %s", async (_, operators) => expect(await textOf(await pageOf(operators))).toBe(text));

  test("but not when it stands for an apostrophe", async () => {
    expect(await textOf(await pageOf(at(50, 700, "Ben´s car, l`eau, x^n")))).toBe("Ben´s car, l`eau, x^n");
  });
});

describe("letters that are set apart", () => {
  const text = "Statement of 12 May";

  test.each([
    ["by character spacing", `2 Tc ${at(50, 700, text)}`],
    ["widely", `7 Tc ${at(50, 700, text)}`],
    ["one by one, without spaces", piecewise(text, /\S/g, (x, letter, index) => at(x + index * 2, 700, letter))],
    ["by typed spaces", at(50, 700, [...text].join(" "))],
  ])("%s are words again", async (_, operators) => expect(await textOf(await pageOf(operators))).toBe(text));

  test("leave the page's other text as it is", async () => {
    const others = ["Tick A B C D E F or 1 2 3", "I am a tenant"];
    const operators = `2 Tc ${at(50, 700, "REMINDER")} 0 Tc ${at(50, 688, others[0])}${at(50, 676, others[1])}`;
    expect(await linesOf(pageOf(operators))).toEqual(["REMINDER", ...others]);
  });
});

describe("a flattened form", () => {
  const column = (x: number, top: number, step: number, texts: string[]) =>
    texts.map((text, row) => (text ? at(x, top - row * step, text) : "")).join("");
  const labels = ["Holder", "Street", "Make of car", "Mileage"];
  const values = ["Ada Finch", "1 Mill Lane", "Volvo", "48,200"];
  const rows = labels.map((label, row) => `${label}\t${values[row]}`);

  test.each([
    ["in another font", `/C 9 Tf ${column(200, 701, 14, values)}`, 14],
    ["in the same font", column(200, 700, 24, values), 24],
    ["in any order", `/C 9 Tf ${[2, 0, 3, 1].map((row) => at(200, 700 - row * 24, values[row])).join("")}`, 24],
  ])("has its values beside their labels when they are drawn %s", async (_, filled, step) => {
    const operators = column(50, 700, step, labels) + at(50, 500, "Please sign below.") + filled;
    expect(await linesOf(pageOf(operators))).toEqual([...rows, "Please sign below."]);
  });

  test("has its values under their labels, if that is where they are", async () => {
    const operators = `${column(50, 700, 36, labels)} /C 10 Tf ${column(52, 686, 36, values)}`;
    expect(await linesOf(pageOf(operators))).toEqual(rows.flatMap((row) => row.split("\t")));
  });

  test("has its values in their blanks", async () => {
    const form = at(50, 700, "Name: ______________ Town: ______________") + at(50, 680, "Date: ..............");
    const filled = `/C 10 Tf ${at(85, 701, "Ada")}${at(195, 701, "Leeds")}${at(80, 681, "4 May")}`;
    expect(await linesOf(pageOf(form + filled))).toEqual(["Name: Ada\tTown: Leeds", "Date: 4 May"]);
  });

  test.each([
    [
      "two addresses",
      ["Bill to:", "Ada Finch", "Finch Ltd", "1 Mill Lane"],
      ["Ship to:", "Ben Okafor", "Dock Works", "9 Quay Road"],
    ],
    ["two signatures", ["Ada Finch", "Director", "Finch Ltd"], ["Ben Okafor", "Tenant", "Leeds"]],
    [
      "two columns",
      ["The ferry leaves at dawn", "and reaches the island", "by noon."],
      ["Tickets are sold on board", "or at the office for", "12.50"],
    ],
  ])("is not seen in %s side by side", async (_, left, right) => {
    expect(await linesOf(pageOf(column(50, 700, 12, left) + column(300, 700, 12, right)))).toEqual([...left, ...right]);
  });
});

test("comments follow their page's text, each once", async () => {
  const note = (Subtype: string, text: string) => ({
    Subtype,
    Rect: [50, 698, 90, 710],
    QuadPoints: [50, 710, 90, 710, 50, 698, 90, 698],
    Contents: PDFString.of(text),
  });
  const notes = [
    note("StrikeOut", "Wrong day"),
    note("Text", "Ask Ben"),
    note("Square", "See photo"),
    note("Highlight", "fell on Monday"),
    note("Link", "Opens our site"),
  ];
  const { text, lineBoxes } = await extract(
    await pageOf(at(50, 700, "The tree fell") + at(50, 688, "on Monday."), notes),
  );
  expect(text).toBe("The tree fell\non Monday.\n\nWrong day\n\nAsk Ben\n\nSee photo");
  expect(lineBoxes).toHaveLength(5);
});

test.each([
  ["the document has it elsewhere", "a long-\nterm lease", "Long-term rates", "a long-term lease"],
  ["English always has it", "a self-\nemployed roofer, up-to-\ndate", "", "a self-employed roofer, up-to-date"],
  ["not if the document also does without", "the co-\noperation", "co-operation, cooperation", "the cooperation"],
  ["not before an ending", "so self-\nish", "", "so selfish"],
])("a hyphen at a line's end stays if %s", async (_, broken, elsewhere, whole) => {
  expect(await textOf(await pdfOf([broken, elsewhere]))).toBe(`${whole}\n\n${elsewhere}`.trim());
});

test("a page of code is not taken for a faulty text layer", async () => {
  const code = "read_all() . . . . 4\nread_next() . . . . 5\nwriteAll() . . . . 7\nwrite_next() . . . . 9";
  expect(await extract(await pdfOf([code]))).toMatchObject({ text: code, method: "local:pdf" });
});
