import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import fc from "fast-check";
import iconv from "iconv-lite";
import { docxFromXml, docxOf, drawnPdf, mailOf, pdfOf, scanOf, zipOf } from "../support/documents.ts";
import { useExtractor } from "./use-extractor.ts";

const { extractor, extract, textOf } = useExtractor();

describe("text", () => {
  const letter = "Grüße aus Köln: die „Rechnung“ über 5 € ist bezahlt.\nMerci à Hélène.";

  test.each([
    ["UTF-8", iconv.encode(letter, "utf8")],
    ["UTF-8 with a mark", iconv.encode(letter, "utf8", { addBOM: true })],
    ["UTF-16LE", iconv.encode(letter, "utf16le", { addBOM: true })],
    ["UTF-16BE", iconv.encode(letter, "utf16be", { addBOM: true })],
    ["UTF-16LE without a mark", iconv.encode(letter, "utf16le")],
    ["UTF-16BE without a mark", iconv.encode(letter, "utf16be")],
    ["Windows-1252", iconv.encode(letter, "cp1252")],
    ["Windows line ends", letter.replace("\n", "\r\n")],
    ["a terminal's colours", letter.replace(/[a-z]+/g, "\x1b[32m$&\x1b[0m")],
    ["decomposed accents", letter.normalize("NFD")],
    ["a stray NUL, and NULs for padding", `${letter.replace("ln", "l\0n")}${"\0".repeat(400)}`],
  ])("in %s reads the same", async (_, file) => {
    expect(await extract(file)).toMatchObject({ mediaType: "text/plain", text: letter });
  });

  test.each([
    ["cp1251", "Счет оплачен"],
    ["cp1250", "Łódź"],
    ["utf16le", "請求書を送ります。よろしくお願いします。\n明日、届きます。\n"],
  ])("in %s whose encoding cannot be detected is refused, with advice", async (encoding, text) => {
    const outcome = await extract(iconv.encode(text, encoding));
    expect(outcome).toMatchObject({ status: "unsupported", reason: expect.stringMatching(/save it as UTF-8/i) });
  });

  test("in Shift-JIS is read", async () => {
    const text = "請求書を送ります。よろしくお願いします。";
    expect(await textOf(iconv.encode(text, "shift_jis"))).toBe(text);
  });

  test.each(["BMW leasing", "MZ Motorcycles", "GIF or PNG?", "PK Logistics", "Files start with %PDF-1.7\nor so"])(
    "that starts with %j is still text",
    async (text) => expect(await textOf(text)).toBe(text),
  );

  test("in HTML is what a browser shows", async () => {
    const html = `<html><head><meta charset="iso-8859-2"><title>Bill</title><style>p{}</style></head><body>
      <script>hidden()</script><h1>Łódź</h1><p>See <a href="https://example.com">our&nbsp;site</a><br>today</p>
      <table><tr><td>Desk</td> <td>420</td></tr><tr><td>Lamp</td><td>35</td></tr></table>`;
    expect(await textOf(iconv.encode(html, "iso-8859-2"))).toBe(
      "Bill\n\nŁódź\n\nSee our site\ntoday\n\nDesk\t420\nLamp\t35",
    );
  });
});

test("a mail and a mailbox read the same with old Mac line ends", async () => {
  const mail = mailOf({ text: "Grüße", attachments: [{ name: "a.txt", bytes: Buffer.from("Hello") }] })
    .toString()
    .replaceAll("\r", "");
  for (const file of [mail, `From ada@example.com Mon Jan  1 00:00:00 2024\n${mail}\n`.repeat(2)]) {
    expect(await extract(file.replaceAll("\n", "\r"))).toEqual(await extract(file));
  }
});

describe("a ZIP", () => {
  test("has its files as attachments, without folders or macOS's metadata files", async () => {
    const zip = zipOf({ "a/": "", "a/Grüße.txt": "Hallo", "__MACOSX/a/._x": "x", "b.txt": "Hello" });
    const outcome = await extract(zip);
    expect(outcome).toMatchObject({ text: "", attachments: [{ name: "a/Grüße.txt" }, { name: "b.txt" }] });
    expect(await extractor.unpack(zip)).toEqual(outcome.attachments);
  });

  test("that is encrypted needs its password", async () => {
    const writer = new ZipWriter(new Uint8ArrayWriter(), { password: "sesame", useWebWorkers: false });
    await writer.add("secret.txt", new TextReader("Hello"));
    const zip = await writer.close();
    expect(await extract(zip)).toMatchObject({ status: "needs-password" });
    expect(await extractor.unpack(zip)).toEqual([]);
    expect(await textOf((await extractor.unpack(zip, "sesame"))[0].bytes)).toBe("Hello");
  });
});

test.each([
  ["an empty file", "", "no-text", "The file is empty."],
  ["white space", " \n\t\n", "no-text", "The file holds no text."],
  ["NULs alone", Buffer.alloc(4096), "unsupported", expect.stringMatching(/^The file is of no known type/)],
  ["a sound", "RIFF\0\0\0\0WAVEfmt \0\0", "unsupported", "Files of type audio/wav are not read."],
])("%s ends with its reason", async (_, file, status, reason) => {
  expect(await extract(file)).toMatchObject({ status, reason, attachments: [] });
});

test.each([
  ["PDF", () => pdfOf(["Some words"])],
  ["DOCX", () => docxOf("Some words")],
  ["ZIP", () => zipOf({ "a.txt": "Some words" })],
  ["PNG", () => scanOf("Some words")],
])("half a %s fails", async (_, build) => {
  const bytes = await build();
  expect(await extract(bytes.subarray(0, bytes.length / 2))).toMatchObject({
    status: "failed",
    reason: "The file is damaged or cut short.",
  });
});

test("whatever byte of a file is changed, there is an outcome, and any text is clean", async () => {
  const files = [await pdfOf(["Some words"]), docxOf("Some words"), mailOf({ text: "Grüße" }), zipOf({ a: "b" })];
  const damage = fc.asyncProperty(fc.constantFrom(...files), fc.nat(), fc.nat(255), async (file, position, byte) => {
    const { text = "", reason, status } = await extract(Uint8Array.from(file).with(position % file.length, byte));
    expect(status === "extracted" || reason.length > 0).toBe(true);
    expect(text).toBe(
      text
        .toWellFormed()
        .normalize("NFC")
        .replace(/[\0\r]/g, ""),
    );
  });
  await fc.assert(damage, { seed: 1, numRuns: 120 });
});

describe("a file is refused past the limit on", () => {
  function declaringSize(zip: Buffer, size: number): Buffer {
    zip.writeUInt32LE(size, zip.lastIndexOf("PK\x01\x02") + 24);
    return zip;
  }
  function declaringSides(png: Buffer, side: number): Buffer {
    png.writeUInt32BE(side, 16);
    png.writeUInt32BE(side, 20);
    png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
    return png;
  }
  const incompressible = createHash("shake256", { outputLength: 600_000 }).digest();
  const manyPages = () =>
    drawnPdf((pdf) => {
      const page = pdf.addPage();
      for (let count = 1; count <= 10_000; count++) pdf.catalog.Pages().pushLeafNode(page.ref);
    });
  const manyEntries = () => zipOf(Object.fromEntries(Array.from({ length: 10_001 }, (_, index) => [`f${index}`, ""])));

  test.each([
    ["size", () => new Uint8Array(extractor.fileBytesMax + 1), "The file is larger than 256 MiB."],
    ["text", () => "a".repeat(20_000_001), "The file has more than 20,000,000 characters."],
    ["pages", manyPages, "The file has more than 10,000 pages."],
    ["pixels", () => declaringSides(scanOf("A"), 20_000), "The file has more than 250,000,000 pixels."],
    ["entries", manyEntries, "The file has more than 10,000 entries."],
    [
      "a document's expansion",
      () => declaringSize(docxFromXml("", { image: incompressible }), 2 ** 29),
      "The file expands to more than 512 MiB.",
    ],
  ])("%s", async (_, build, reason) => {
    expect(await extract(await build())).toMatchObject({ status: "failed", reason });
  });

  test.each([
    ["size, in an archive", 2 ** 30, "The file is larger than 256 MiB."],
    ["expansion, also when it understates its size", 10, "The file is damaged or cut short."],
  ])("%s", async (_, size, reason) => {
    const { attachments } = await extract(declaringSize(zipOf({ a: new Uint8Array(1_000_000) }), size));
    expect(await extract(attachments[0].bytes)).toMatchObject({ status: "failed", reason });
  });
});
