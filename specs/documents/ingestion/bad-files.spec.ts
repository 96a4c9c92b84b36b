import { execFile } from "node:child_process";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { deflateSync } from "node:zlib";
import { PDFName } from "@cantoo/pdf-lib";
import { jest } from "@jest/globals";
import { limits } from "../../../adapters/documents/extractors/limits.ts";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { install } from "../../support/installation.ts";
import { afterwards, range, scratchFolder } from "../../support/scratch.ts";
import { docxOf, drawnPdf, mailOf, pdfOf, zipOf } from "../support/documents.ts";
import { documentsOf } from "../support/listing.ts";

const MiB = 2 ** 20;

let mesh;
let partitions = 0;

// The real limits take minutes and gigabytes to reach. The files that pass the lower ones are real.
beforeAll(async () => {
  jest.replaceProperty(limits, "memoryBytes", 400 * MiB);
  jest.replaceProperty(limits, "nestedBytes", 12 * MiB);
  mesh = await (await install()).open();
});

async function ingest(folder: string) {
  const partition = `p${++partitions}`;
  const { problems, ...counts } = await mesh.ingest(folder, { partition });
  const documents = (await documentsOf(mesh)).filter(({ node }) => node.startsWith(`${partition}/`));
  const texts = documents.flatMap(({ status, paths, attachedTo, text }) =>
    status === "indexed" ? [...paths, ...attachedTo.map(({ name }) => name)].map((place) => [place, text]) : [],
  );
  return {
    counts,
    texts: Object.fromEntries(texts),
    problems: Object.fromEntries(problems.map(({ path, status, reason }) => [path, `${status}: ${reason}`])),
    again: () => mesh.ingest(folder, { partition }),
  };
}

test("a misnamed file is read by its content, and a truncated, empty or NUL-filled one affects no other, even in a mail", async () => {
  const docx = docxOf("A Word file.");
  const attachments = [
    { name: "cut.docx", bytes: docx.subarray(0, docx.length / 2) },
    { name: "empty.pdf", bytes: Buffer.alloc(0) },
    { name: "whole.txt", bytes: Buffer.from("Whole.") },
  ];
  const { texts, problems } = await ingest(
    scratchFolder({
      "word.pdf": docx,
      "pdf.jpg": await pdfOf(["A PDF."]),
      "text.docx": "Plain text.",
      "zeroed.pdf": Buffer.alloc(4096),
      "padded.txt": "Padded by a crash.".padEnd(512, "\0"),
      "nul.eml": mailOf({ subject: "=?utf-8?Q?Sub=00ject?=", text: "In the\0 body.", attachments }),
      "names.zip": zipOf({ "nul\0name.txt": "Oddly named." }),
    }),
  );
  expect(texts).toEqual({
    "word.pdf": "A Word file.",
    "pdf.jpg": "A PDF.",
    "text.docx": "Plain text.",
    "padded.txt": "Padded by a crash.",
    "nul.eml": expect.stringMatching(/^[^\0]*In the body\.$/),
    "whole.txt": "Whole.",
    "names.zip": "",
    "nul\ufffdname.txt": "Oddly named.",
  });
  expect(problems).toEqual({
    "nul.eml › cut.docx": "failed: The file is damaged or cut short.",
    "nul.eml › empty.pdf": "no-text: The file is empty.",
    "zeroed.pdf": expect.stringMatching(/^unsupported: ./),
  });
});

// Other systems refuse or rewrite some of these names.
const onLinux = process.platform === "linux" ? test : test.skip;

onLinux("a file keeps its odd name, and one that is not UTF-8 is reported and hides no other", async () => {
  const names = [
    "two\nlines.txt",
    ".hidden",
    "..twice",
    "--help",
    " spaced ",
    "back\\slash%00'\"$&.txt",
    "caf\u00e9.txt",
    "cafe\u0301.txt",
    "caf\ufffd.md",
    "n".repeat(255),
    `${"deep".repeat(60)}/`.repeat(14).concat("end.txt"),
  ];
  const files = Object.fromEntries(names.map((name, n) => [name, `Text ${n}.`]));
  const folder = scratchFolder(files);
  const inLatin1 = (path: string) => Buffer.from(join(folder, path), "latin1");
  writeFileSync(inLatin1("café.txt"), "Named in Latin-1.");
  mkdirSync(inLatin1("été"));
  writeFileSync(inLatin1("été/inside.txt"), "In a folder named in Latin-1.");

  const { texts, problems, again } = await ingest(folder);
  expect(texts).toEqual(files);
  const renameIt = "skipped: Its name is not valid UTF-8. Rename it.";
  expect(problems).toEqual({ "caf\ufffd.txt": renameIt, "\ufffdt\ufffd/": renameIt });
  expect(await again()).toMatchObject({ documents: names.length, parsed: 0 });
});

onLinux("a file or folder that may not be opened is reported, and costs no other", async () => {
  const folder = scratchFolder({ "open.txt": "", "locked.txt": "Locked.", "shut/inside.txt": "Shut in." });
  for (const name of ["locked.txt", "shut"]) chmodSync(join(folder, name), 0);
  afterwards(() => chmodSync(join(folder, "shut"), 0o700));
  const { store } = await install();
  // File permissions apply to root only after it has dropped the capabilities that override them.
  const rights = "-dac_override,-dac_read_search";
  const [program, ...args] = [
    ...(process.getuid() === 0 ? ["setpriv", `--bounding-set=${rights}`, `--inh-caps=${rights}`] : []),
    ...[process.execPath, packageFile("dist/bundle/cli/main.js"), "ingest", folder, "--data", store.data, "--json"],
  ];
  const env = { ...process.env, HEDDLE_EVENTSTORE_URL: "", HEDDLE_POSTGRES_URL: "" };
  expect(JSON.parse((await promisify(execFile)(program, args, { env })).stdout).problems).toEqual([
    { path: "locked.txt", status: "skipped", reason: "Permission is denied." },
    { path: "open.txt", status: "no-text", reason: "The file is empty." },
    { path: "shut/", status: "skipped", reason: "Permission is denied." },
  ]);
});

/** Each form draws the one before it twice, so the page takes 2^40 steps. */
const endlessPdf = () =>
  drawnPdf((pdf) => {
    const form = (content: string, XObject = {}) =>
      pdf.context.register(
        pdf.context.stream(content, { Subtype: "Form", BBox: [0, 0, 1, 1], Resources: { XObject } }),
      );
    const outermost = range(40).reduce((F) => form("/F Do /F Do", { F }), form("BT ( ) Tj ET"));
    const { node } = pdf.addPage();
    node.setXObject(PDFName.of("F"), outermost);
    node.addContentStream(pdf.context.register(pdf.context.stream("/F Do")));
  });

const swellingPdf = () =>
  drawnPdf((pdf) => {
    const content = new Uint8Array(deflateSync(Buffer.alloc(300 * MiB, " "), { level: 1 }));
    pdf.addPage().node.addContentStream(pdf.context.register(pdf.context.stream(content, { Filter: "FlateDecode" })));
  });

test("a file that fills its parser's memory fails without failing the archive that holds it", async () => {
  const { texts, problems } = await ingest(
    scratchFolder({ "holder.zip": zipOf({ "swelling.pdf": await swellingPdf(), "beside.txt": "Beside it." }) }),
  );
  expect(problems).toEqual({ "holder.zip › swelling.pdf": "failed: The parser needed more than 400 MiB of memory." });
  expect(texts).toEqual({ "holder.zip": "", "beside.txt": "Beside it." });
});

test("a file that hangs its parser affects no other file, and is not tried again", async () => {
  const stall = jest.replaceProperty(limits, "stallMs", 2_000);
  const impatient = await (await install()).open().finally(() => stall.restore());
  const folder = scratchFolder({ "endless.pdf": await endlessPdf(), "later.txt": "After it." });
  const first = await impatient.ingest(folder);
  expect(first).toMatchObject({
    documents: 2,
    problems: [{ path: "endless.pdf", status: "failed", reason: "The parser made no progress for 2 s." }],
  });
  expect(await impatient.ingest(folder)).toEqual({ ...first, parsed: 0 });
});

test("a file whose nested files together exceed a limit fails as one document, and affects no other file", async () => {
  const mailbox = (n: number) =>
    `From a@example.com Mon Jan  1 00:00:00 2024\nFrom: a@example.com\nSubject: ${n}\n\nHi\n\n`.repeat(10_000);
  const zeros = (n: number) => zipOf({ [`zeros-${n}`]: Buffer.alloc(5 * MiB) });
  const mailWith = (zips: Buffer[]) => mailOf({ attachments: zips.map((bytes) => ({ name: "part.zip", bytes })) });
  const { counts, problems } = await ingest(
    scratchFolder({
      "many.zip": zipOf(Object.fromEntries(range(10).map((n) => [`${n}.mbox`, mailbox(n)]))),
      "large.zip": zipOf({ "mail.eml": mailWith(range(3).map(zeros)), "beside.txt": "Beside it." }),
      "several.zip": zipOf(
        Object.fromEntries(range(4).map((n) => [`${n}.eml`, mailWith(range(3).map((m) => zeros(3 * n + m)))])),
      ),
    }),
  );
  expect(problems).toEqual({
    "many.zip": "failed: With all that is nested in it, the file holds more than 100,000 files.",
    "large.zip › mail.eml":
      "failed: With all that is nested in it, the file is past the limit on files or on expanded size.",
    "several.zip": "failed: With all that is nested in it, the file expands to more than 12 MiB.",
  });
  expect(counts).toMatchObject({ documents: 5, parsed: 5 });
});

test("copies count once towards the nesting limits, and only files that are nested too deeply fail", async () => {
  const wrapped = (inner: Buffer) => zipOf(Object.fromEntries(range(4).map((n) => [`${n}.zip`, inner])));
  const { counts, problems } = await ingest(
    scratchFolder({ "copies.zip": range(11).reduce(wrapped, Buffer.from("The core.")) }),
  );
  expect(counts).toMatchObject({ documents: 12 });
  expect(new Set(Object.values(problems))).toEqual(new Set(["failed: It lies inside more than 10 other files."]));
});
