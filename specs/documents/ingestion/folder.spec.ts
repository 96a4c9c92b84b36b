import { execFileSync } from "node:child_process";
import { renameSync, rmSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { historyOf, install } from "../../support/installation.ts";
import { range, scratchFolder, writeFiles } from "../../support/scratch.ts";
import { mailOf, pdfOf } from "../support/documents.ts";
import { documentsOf } from "../support/listing.ts";

let mesh;
let partitions = 0;

beforeAll(async () => {
  mesh = await (await install()).open();
});

/** A folder in a partition of its own, so that the tests can share one host and its models. */
function container(files) {
  const folder = scratchFolder(files);
  const partition = `p${++partitions}`;
  const documents = async () => (await documentsOf(mesh)).filter(({ node }) => node.startsWith(`${partition}/`));
  return {
    folder,
    partition,
    documents,
    ingest: (options = {}) => mesh.ingest(folder, { partition, ...options }),
    search: (query: string) => mesh.documents.search(query, { partition }),
    paths: async () => (await documents()).flatMap(({ paths }) => paths).sort(),
  };
}

test("a rerun reads what is new or changed, relinks what moved, and drops what is gone with all that it held", async () => {
  const annex = { name: "annex.txt", bytes: Buffer.from("The annex lists the zebras.") };
  const { folder, partition, ingest, documents, paths, search } = container({
    "kept.txt": "Kept as it is.",
    "moved.txt": "Moved elsewhere.",
    "changed.txt": "The old wording about pelicans.",
    "gone.eml": mailOf({ text: "Soon gone.", attachments: [annex] }),
  });
  await ingest();
  expect((await search("zebras"))[0].attachedTo).toMatchObject([{ name: "annex.txt", paths: ["gone.eml"] }]);

  renameSync(join(folder, "moved.txt"), join(folder, "there.txt"));
  rmSync(join(folder, "gone.eml"));
  writeFiles(folder, { "changed.txt": "The new wording about flamingos." });
  expect(await ingest()).toMatchObject({ files: 3, documents: 3, parsed: 1 });
  expect(await paths()).toEqual(["changed.txt", "kept.txt", "there.txt"]);
  expect(await documents()).toHaveLength(3);
  const { name } = await mesh.storage.attachFolder(folder, { partition });
  expect(await mesh.storage.counts(name)).toEqual({ indexed: 3 });
  expect((await search("pelicans and zebras")).map(({ snippet }) => snippet).join()).not.toMatch(/pelicans|zebras/);
});

test("an original is served from the one copy that is left, however many were found after it", async () => {
  const words = "Copied again and again.";
  const { folder, ingest, documents } = container({ "first.txt": words });
  await ingest();
  writeFiles(folder, Object.fromEntries(range(20).map((n) => [`copies/${n}.txt`, words])));
  await ingest();
  rmSync(join(folder, "copies"), { recursive: true });
  await ingest();
  const [{ node }] = await documents();
  expect(`${(await mesh.documents.original(node)).bytes}`).toBe(words);
});

test("a root limits the walk, and another root removes nothing", async () => {
  const { folder, ingest, paths } = container({ "in/a.txt": "a", "in-tray/b.txt": "b", "out/c.txt": "c" });
  expect(await ingest({ root: "./in/" })).toMatchObject({ files: 1, documents: 1 });
  await ingest({ root: "out" });
  expect(await paths()).toEqual(["in/a.txt", "out/c.txt"]);
  await expect(ingest({ root: ".." })).rejects.toThrow(/lies outside/);
  rmSync(folder, { recursive: true });
  await expect(ingest()).rejects.toThrow(/There is no folder/);
  expect(await paths()).toEqual(["in/a.txt", "out/c.txt"]);
});

test("each file that cannot be read is reported with its cause, and affects no other", async () => {
  const pdf = await pdfOf(["A whole page."]);
  const { folder, ingest, paths } = container({
    "good.txt": "Fine.",
    "cut.pdf": pdf.subarray(0, 40),
    "program.exe": Buffer.concat([Buffer.from("MZ"), Buffer.alloc(200)]),
    "empty.txt": "",
    "huge.pdf": "",
    ".git/config": "not a document",
  });
  truncateSync(join(folder, "huge.pdf"), 2 ** 33);
  symlinkSync(join(scratchFolder({ secret: "Not in the container." }), "secret"), join(folder, "outside.txt"));
  execFileSync("mkfifo", [join(folder, "pipe")]);

  const { problems, ...counts } = await ingest();
  expect(counts).toEqual({ files: 7, documents: 4, parsed: 4, duplicates: 0, unreadable: 5 });
  expect(problems).toEqual([
    { path: "cut.pdf", status: "failed", reason: expect.stringMatching(/damaged/) },
    { path: "empty.txt", status: "no-text", reason: expect.any(String) },
    { path: "huge.pdf", status: "skipped", reason: expect.stringMatching(/the limit is/) },
    { path: "outside.txt", status: "skipped", reason: expect.stringMatching(/leads out/) },
    { path: "pipe", status: "skipped", reason: expect.stringMatching(/not an ordinary file/) },
    { path: "program.exe", status: "unsupported", reason: expect.any(String) },
  ]);
  expect(await paths()).toEqual(["cut.pdf", "empty.txt", "good.txt", "program.exe"]);
  expect(await ingest()).toEqual({ ...counts, parsed: 0, problems });
});

test("a folder of several pages is walked whole, whatever its names", async () => {
  const names = range(1_100).map((n) => `${["a", "a/b", "a-b", "é", "😀", "\uff5e"][n % 6]}/${n} 'x'.txt`);
  const { folder, ingest, paths } = container(Object.fromEntries(names.map((name, n) => [name, `Text ${n % 3}.`])));
  expect(await ingest()).toMatchObject({ files: 1_100, documents: 3, parsed: 3, duplicates: 1_097 });
  for (const name of names.filter((_, n) => n % 7 === 0)) rmSync(join(folder, name));
  await ingest();
  expect(await paths()).toEqual(names.filter((_, n) => n % 7 !== 0).sort());
});

test("search finds by meaning across languages, and a number or rare name exactly, on its page", async () => {
  const filler = "Nothing of note stands on this line.\n".repeat(30);
  const { ingest, search } = container({
    "hund.txt": "Unser Hund ist gestern entlaufen. Wer ihn sieht, rufe uns bitte an.",
    "order.pdf": await pdfOf([filler, `Order QX-88213 was placed by Mr Przybylski.\n${filler}`]),
    "other.txt": "Order QX-88214 and order QY-88213 were placed by Mr Kowalski.",
  });
  await ingest();
  expect((await search("a missing pet"))[0].paths).toEqual(["hund.txt"]);
  for (const query of ["qx-88213", "PRZYBYLSKI"]) {
    expect((await search(query))[0]).toMatchObject({
      paths: ["order.pdf"],
      page: 2,
      snippet: expect.stringContaining("QX-88213"),
    });
  }
  expect(await search("'); drop table parts; -- \0 %")).toHaveLength(3);
});

test("a locked file is read by a reparse with a reference to its password, which is never stored", async () => {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { password: "sesame", useWebWorkers: false });
  await writer.add("plan.txt", new TextReader("The treasure lies under the oak."));
  const { ingest, search } = container({ "locked.zip": await writer.close() });
  expect((await ingest()).problems).toMatchObject([{ status: "needs-password" }]);
  const secrets = scratchFolder({ wrong: "open up\n", right: "sesame\n" });
  const reparse = (secret: string) =>
    mesh.documents.reparse("locked.zip", { password: `file:${join(secrets, secret)}` });
  await expect(mesh.documents.reparse("locked.zip", { password: "sesame" })).rejects.toThrow(/never the secret itself/);
  expect((await reparse("wrong")).status).toBe("needs-password");

  const { status, node } = await reparse("right");
  expect([status, (await search("treasure"))[0].attachedTo[0].name]).toEqual(["indexed", "plan.txt"]);
  expect(JSON.stringify(await historyOf(mesh, node))).not.toContain("sesame");
  await expect(reparse("right")).rejects.toMatchObject({ code: "Conflict" });
});

test("a watched folder is ingested again when it changes", async () => {
  const { folder, partition, paths } = container({ "first.txt": "The first." });
  const { name } = await mesh.storage.attachFolder(folder, { partition });
  const passes = mesh.storage.watch(name, {}, new AbortController().signal);
  expect((await passes.next()).value).toMatchObject({ parsed: 1 });
  writeFiles(folder, { "new/second.txt": "The second." });
  for await (const { documents } of passes) if (documents === 2) break;
  expect(await paths()).toEqual(["first.txt", "new/second.txt"]);
});

test("a file that vanishes between the walk and its parse fails only its own document, and is read when it is back", async () => {
  const files = { "vanishes.txt": "Now you see it." };
  const { folder, ingest } = container(files);
  // The first report of progress comes when the document has been claimed, before its job can have opened the file.
  const { problems } = await ingest({ onProgress: () => rmSync(join(folder, "vanishes.txt"), { force: true }) });
  expect(problems).toEqual([{ path: "vanishes.txt", status: "failed", reason: expect.stringMatching(/vanished/) }]);
  writeFiles(folder, files);
  expect(await ingest()).toMatchObject({ parsed: 1, unreadable: 0 });
});

test("an unmounted mount point fails the run and removes nothing, while an emptied folder removes its documents", async () => {
  const { folder, ingest, paths } = container({ "only.txt": "The only one." });
  await ingest();
  rmSync(join(folder, "only.txt"));
  utimesSync(folder, 0, 0);
  await expect(ingest()).rejects.toThrow(/mounted/);
  expect(await paths()).toEqual(["only.txt"]);
  utimesSync(folder, new Date(), new Date());
  expect([(await ingest()).files, await paths()]).toEqual([0, []]);
});
