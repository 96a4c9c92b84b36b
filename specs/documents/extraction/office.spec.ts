import * as xlsx from "@e965/xlsx";
import cfb from "cfb";
import officeCrypto from "officecrypto-tool";
import { docxFromXml, docxOf, relationshipsOf, wordParagraph, zipOf } from "../support/documents.ts";
import { useExtractor } from "./use-extractor.ts";
import { workbookOf } from "./workbook.ts";

const { extract, textOf } = useExtractor();
const run = (text: string) => `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;

describe("a DOCX", () => {
  test("keeps lines, blank lines, breaks and table rows", async () => {
    expect(await textOf(docxOf("Dear Ben,\n\nR&D <2024>\nAda"))).toBe("Dear Ben,\n\nR&D <2024>\nAda");
    const cells = ["Desk", "420"].map((text) => `<w:tc>${wordParagraph(text)}</w:tc>`).join("");
    const table = `<w:tbl><w:tblPr><w:tblStyle w:val="Grid"/></w:tblPr><w:tr>${cells}</w:tr></w:tbl>`;
    const address = `<w:p>${run("Mill Lane")}<w:r><w:br/></w:r>${run("Leeds")}</w:p>`;
    expect(await textOf(docxFromXml(address + table))).toBe("Mill Lane\nLeeds\nDesk\t420");
  });

  test("gives its header, text boxes, field values, footnotes and footer", async () => {
    const box = `<w:r><w:pict><v:shape><v:textbox><w:txbxContent>${wordParagraph("Boxed")}</w:txbxContent></v:textbox></v:shape></w:pict></w:r>`;
    const body = `<w:p>${run("Dear ")}${box}<w:fldSimple w:instr="MERGEFIELD Name">${run("Ben")}</w:fldSimple></w:p>`;
    const parts = { footer: wordParagraph("Foot"), footnotes: wordParagraph("Note"), header: wordParagraph("Head") };
    expect(await textOf(docxFromXml(body, parts))).toBe("Head\n\nDear Ben\nBoxed\n\nNote\n\nFoot");
  });

  test("gives a text box that has no legacy copy", async () => {
    const box = `<w:r><w:drawing><w:unknown><w:txbxContent>${wordParagraph("Boxed")}</w:txbxContent></w:unknown></w:drawing></w:r>`;
    expect(await textOf(docxFromXml(`<w:p>${run("Body")}${box}</w:p>`))).toBe("Body\n\nBoxed");
  });

  test("has tracked insertions and no tracked deletions, in any part", async () => {
    const edited = `<w:p>${run("Pay ")}<w:del>${run("never")}</w:del><w:ins>${run("soon")}</w:ins></w:p>`;
    expect(await textOf(docxFromXml(edited, { footer: edited }))).toBe("Pay soon\n\nPay soon");
  });

  test.each([
    ["chosen entry", '<w:result w:val="2"/><w:default w:val="1"/>', "", "Wind & rain"],
    ["default entry", '<w:default w:val="1"/>', "", "Frost"],
    ["first entry", "", "", "Fire"],
    ["entry once, if it is also written out", "", run("Fire"), "Fire"],
  ])("gives a drop-down's %s", async (_, choice, result, shown) => {
    const entries = ["Fire", "Frost", "Wind &amp; rain"].map((entry) => `<w:listEntry w:val="${entry}"/>`).join("");
    const field = `<w:p>${run("Peril: ")}<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList>${choice}${entries}</w:ddList></w:ffData></w:fldChar></w:r><w:r><w:fldChar w:fldCharType="separate"/></w:r>${result}<w:r><w:fldChar w:fldCharType="end"/></w:r></w:p>`;
    expect(await textOf(docxFromXml(field, { footer: field }))).toBe(`Peril: ${shown}\n\nPeril: ${shown}`);
  });

  const withChunk = (chunk: string | Buffer) =>
    docxFromXml(
      `${wordParagraph("Dear Ben,")}<w:altChunk r:id="rId1"><w:altChunkPr/></w:altChunk>${wordParagraph("Ada")}`,
      {
        aFChunk: Buffer.from(chunk),
      },
    );

  test.each([
    ["HTML", "<p>Caf&eacute; &lt;R&amp;D&gt;</p>"],
    [
      "MHT",
      "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n<h1>Caf=C3=A9 &lt;R&amp;D&gt;</h1>\n--b--",
    ],
    ["RTF", "{\\rtf1\\ansi Caf\\'e9 <R&D>}"],
    ["text", "Café <R&D>"],
    ["DOCX", docxOf("Café <R&D>")],
  ])("gives an embedded chunk of %s in its place", async (_, chunk) => {
    expect(await textOf(withChunk(chunk))).toBe("Dear Ben,\nCafé <R&D>\nAda");
  });

  test("reports a chunk that is damaged or nested too deeply, and keeps the rest", async () => {
    const gaps = expect.stringMatching(/^Text is missing from an embedded part/);
    expect(await extract(withChunk(docxOf("Lost").subarray(0, 200)))).toMatchObject({ text: "Dear Ben,\n\nAda", gaps });
    expect(await extract([1, 2, 3, 4].reduce(withChunk, docxOf("Deep")))).toMatchObject({ gaps });
  });

  test("that is encrypted needs its password", async () => {
    const docx = officeCrypto.encrypt(docxOf("Salary review"), { password: "sesame", type: "standard" });
    expect(await extract(docx)).toMatchObject({ status: "needs-password" });
    expect(await extract(docx, "wrong")).toMatchObject({ status: "needs-password" });
    expect(await extract(docx, "sesame")).toMatchObject({ method: "local:docx", text: "Salary review" });
  });
});

test.each(["xlsx", "xls", "ods"] as const)("a workbook in %s gives each sheet's rows", async (bookType) => {
  const book = xlsx.utils.book_new();
  const row = ["Müller", 4006381333931, { t: "n", v: 45_356, z: "m/d/yy" }, 0.1 + 0.2];
  xlsx.utils.book_append_sheet(book, xlsx.utils.aoa_to_sheet([row, [], [null, "two\nlines"]]), "Orders");
  xlsx.utils.book_append_sheet(book, xlsx.utils.aoa_to_sheet([]), "Empty");
  expect(await textOf(xlsx.write(book, { type: "buffer", bookType }))).toBe(
    "Orders\nMüller\t4006381333931\t2024-03-05\t0.3\n\ttwo lines",
  );
});

test("a sheet's text boxes follow its rows", async () => {
  const xlsx = workbookOf([["Paint", 12]], {
    "xl/worksheets/_rels/sheet1.xml.rels": relationshipsOf([["drawing", "../drawings/drawing1.xml"]]),
    "xl/drawings/drawing1.xml": "<xdr:wsDr><xdr:row>3</xdr:row><a:p><a:t>Net </a:t><a:t>prices</a:t></a:p></xdr:wsDr>",
  });
  const box = '<draw:frame svg:width="3cm"><draw:text-box><text:p>Net prices</text:p></draw:text-box></draw:frame>';
  const ods = (edit: (xml: string) => string) => workbookOf([["Paint", 12]], { "content.xml": edit }, "ods");
  const onSheet = ods((xml) => xml.replace("<table:table-row", `<table:shapes>${box}</table:shapes>$&`));
  const onCell = ods((xml) => xml.replace("<text:p>Paint", `${box}$&`));
  for (const file of [xlsx, onSheet, onCell]) expect(await textOf(file)).toBe("Costs\nPaint\t12\nNet prices");
});

test.each([
  ["no result", "<c r='B1'><f>A1*2</f></c>", "", "4\t=A1*2"],
  ["an empty result", "<c r='B1' t='n'><f>A1*2</f><v/></c>", "", "4\t=A1*2"],
  ["0 in place of a result", "<c r='B1'><f>A1*2</f><v>0</v></c>", '<calcPr fullCalcOnLoad="1"/>', "4\t=A1*2"],
  ["a result of 0", "<c r='B1'><f>A1-4</f><v>0</v></c>", "", "4\t0"],
  ["a result of no text", "<c r='B1' t='str'><f>T(A1)</f><v></v></c>", "", "4"],
])("a formula with %s is shown only if it was never calculated", async (_, cell, calculation, row) => {
  const book = workbookOf([[4, 1]], {
    "xl/worksheets/sheet1.xml": (xml) => xml.replace(/<c r="B1".*?<\/c>/, cell.replaceAll("'", '"')),
    "xl/workbook.xml": (xml) => xml.replace("</workbook>", `${calculation}$&`),
  });
  expect(await textOf(book)).toBe(`Costs\n${row}`);
});

test("sheets that are named for years keep their order", async () => {
  const book = xlsx.utils.book_new();
  for (const name of ["Total", "2025", "2024"])
    xlsx.utils.book_append_sheet(book, xlsx.utils.aoa_to_sheet([[1]]), name);
  expect(await textOf(xlsx.write(book, { type: "buffer" }))).toBe("Total\n1\n\n2025\n1\n\n2024\n1");
});

test("a presentation's slides are pages in the order shown, with their notes and comments", async () => {
  const slide = (text: string) => `<p:sld><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:sld>`;
  const pptx = zipOf({
    "ppt/presentation.xml": '<p:presentation><p:sldId r:id="rId2"/><p:sldId r:id="rId1"/></p:presentation>',
    "ppt/_rels/presentation.xml.rels": relationshipsOf([
      ["slide", "slides/slide1.xml"],
      ["slide", "/ppt/slides/slide2.xml"],
    ]),
    "ppt/slides/slide1.xml": slide("Questions"),
    "ppt/slides/slide2.xml": slide("Welcome"),
    "ppt/slides/_rels/slide2.xml.rels": relationshipsOf([
      ["notesSlide", "../notesSlides/notes.xml"],
      ["comments", "../comments.xml"],
    ]),
    "ppt/comments.xml": "<p:cmLst><p:cm><p:text>Shorter?</p:text></p:cm></p:cmLst>",
    "ppt/notesSlides/notes.xml": slide("Smile"),
  });
  expect(await extract(pptx)).toMatchObject({ text: "Welcome\n\nSmile\n\nShorter?\n\nQuestions", pageStarts: [0, 26] });
});

test("an ODT's notes follow its text, and its tracked deletions are left out", async () => {
  const odt = zipOf({
    mimetype: "application/vnd.oasis.opendocument.text",
    "content.xml": `<office:text><text:tracked-changes><text:p>Gone</text:p></text:tracked-changes>
      <text:p>One<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Aside</text:p></text:note-body></text:note><text:s/>sentence</text:p></office:text>`,
    "styles.xml": "<style:footer><text:p>Foot</text:p></style:footer>",
  });
  expect(await textOf(odt)).toBe("One sentence\n\nAside\n\nFoot");
});

test("an RTF file gives its text and tables, and no pictures, properties or deletions", async () => {
  const rtf = String.raw`{\rtf1\ansi\ansicpg1250{\fonttbl{\f0 Arial;}}{\info{\author Hidden}}\f0 \'a3\'f3d\'9f \u8364?{\deleted gone}\par
{\pict\pngblip 89504e47}Desk\cell 420\cell\row First\
Second}`;
  expect(await textOf(rtf)).toBe("Łódź €\nDesk\t420\nFirst\nSecond");
});

test.each([
  [
    "macOS",
    String.raw`{\rtf1\mac\ansicpg10000{\fonttbl\f0\fswiss\fcharset77 Helvetica;\f1\fnil\fcharset77 Times;}\f1 Caf\'8e}`,
  ],
  ["a program with no font table", String.raw`{\rtf1\ansi\deff0\f3 Caf\'e9}`],
  [
    "a program that puts the font table late",
    String.raw`{\rtf1\ansi\deff0\deff0{\info{\title T}}{{\fonttbl{\f0 A;}}}{\fonttbl{\f1 B;}}Caf\'e9}`,
  ],
])("RTF from %s is read", async (_, rtf) => expect(await textOf(rtf)).toBe("Café"));

test("a Word 97 file gives its text", async () => {
  const text = "“Prix” : 5 €\rMerci\r";
  // A minimal file: a header, the text at 0x800, and a table of one piece that points there.
  const header = Buffer.alloc(0x800);
  header.writeUInt16LE(0xa5ec, 0);
  header.writeUInt32LE(text.length, 0x4c);
  const pieces = Buffer.alloc(21);
  pieces.writeUInt8(2, 0);
  pieces.writeUInt32LE(16, 1);
  pieces.writeUInt32LE(text.length, 9);
  pieces.writeUInt32LE(0x800, 15);
  const file = cfb.utils.cfb_new();
  cfb.utils.cfb_add(file, "/WordDocument", Buffer.concat([header, Buffer.from(text, "utf16le"), Buffer.alloc(4096)]));
  cfb.utils.cfb_add(file, "/0Table", Buffer.concat([pieces, Buffer.alloc(4096)]));
  expect(await textOf(cfb.write(file, { type: "buffer" }))).toBe("“Prix” : 5 €\nMerci");
});
