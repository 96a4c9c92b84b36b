import { cpSync, mkdirSync, renameSync, rmSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { jest } from "@jest/globals";
import { range, scratchFolder, writeFiles } from "../../support/scratch.ts";
import { mailOf, zipOf } from "../support/documents.ts";
import { erase } from "../support/erasure.ts";
import { useQuickHost } from "../support/quick-host.ts";

let mesh;
let partitions = 0;
const { extractor } = useQuickHost((opened) => {
  mesh = opened;
});

/** Paths are relative to a scratch folder, in which the container is `in`. */
async function ingested(files) {
  const [parent, partition] = [scratchFolder(), `p${++partitions}`];
  const at = (path: string) => join(parent, path);
  writeFiles(at("in"), files);
  const ingest = (folder = "in") => mesh.ingest(at(folder), { partition });
  await ingest();
  const documents = async () => (await mesh.documents.list({ partition, text: true })).items;
  const texts = async () => (await documents()).flatMap(({ text }) => text || []).sort();
  const { name } = await mesh.storage.attachFolder(at("in"), { partition });
  return { at, name, partition, ingest, documents, texts };
}

test("a file that grows past the limit or becomes a broken link loses its text, and regains it when it is restored", async () => {
  const { at, ingest, texts } = await ingested({ "big.txt": "Big", "target.txt": "Target" });
  symlinkSync("target.txt", at("in/link.txt"));
  await ingest();
  truncateSync(at("in/big.txt"), 2 ** 33);
  rmSync(at("in/target.txt"));
  expect([(await ingest()).problems.map(({ path }) => path), await texts()]).toEqual([["big.txt", "link.txt"], []]);
  writeFiles(at("in"), { "big.txt": "Big", "target.txt": "Target" });
  expect([await ingest(), await texts()]).toMatchObject([{ parsed: 0, problems: [] }, ["Big", "Target"]]);
});

test("a share that is unmounted below the root is reported and keeps its documents, while other changes are ingested", async () => {
  const { at, ingest, texts } = await ingested({ "share/deep/a.txt": "Shared", "emptied/b.txt": "Deleted" });
  renameSync(at("in/share"), at("away"));
  mkdirSync(at("in/share"));
  utimesSync(at("in/share"), 1e9, 1e9);
  rmSync(at("in/emptied/b.txt"));
  expect((await ingest()).problems).toEqual([
    { path: "share/", status: "skipped", reason: expect.stringMatching(/mounted/) },
  ]);
  expect(await texts()).toEqual(["Shared"]);

  utimesSync(at("in/share"), new Date(), new Date(Date.now() + 1_000));
  expect([(await ingest()).problems, await texts()]).toEqual([[], []]);
});

test("a renamed folder keeps its documents and erasures, and goes on following its files", async () => {
  const { at, ingest, texts, documents } = await ingested({ "a.txt": "Erased", "b.txt": "Deleted", "c.txt": "Kept" });
  const nodeOf = async (file: string) => (await documents()).find(({ paths }) => paths.includes(file)).node;
  await erase(mesh, await nodeOf("a.txt"));
  const before = await nodeOf("c.txt");
  renameSync(at("in"), at("renamed"));
  rmSync(at("renamed/b.txt"));
  expect(await ingest("renamed")).toMatchObject({ parsed: 0 });
  expect([await texts(), await nodeOf("c.txt")]).toEqual([["Kept"], before]);
});

test("a folder that has moved to another disk is the same container, and a copy beside its original is another", async () => {
  const { at, ingest, texts } = await ingested({ "a.txt": "One", "b.txt": "Two" });
  cpSync(at("in"), at("moved"), { recursive: true, preserveTimestamps: true });
  rmSync(at("in"), { recursive: true });
  expect([await ingest("moved"), await texts()]).toMatchObject([{ parsed: 0 }, ["One", "Two"]]);
  cpSync(at("moved"), at("copy"), { recursive: true, preserveTimestamps: true });
  await ingest("copy");
  expect(await texts()).toEqual(["One", "One", "Two", "Two"]);
});

test("a new folder at the old path does not take over the one that was renamed to make room", async () => {
  const { at, ingest, texts } = await ingested({ "a.txt": "Old" });
  renameSync(at("in"), at("archive"));
  writeFiles(at("in"), { "b.txt": "New" });
  await ingest();
  expect([await ingest("archive"), await texts()]).toMatchObject([{ parsed: 0 }, ["New", "Old"]]);
});

test("a detached container leaves lists and search, cannot be ingested, and is attached again without a parse", async () => {
  const attachments = [{ name: "b.txt", bytes: Buffer.from("Attached") }];
  const { name, partition, ingest, documents } = await ingested({ "a.eml": mailOf({ text: "Mail", attachments }) });
  await mesh.access.createUser("ana");
  await expect(mesh.as("ana").storage.detach(name)).rejects.toMatchObject({ code: "AccessDenied" });
  expect(await mesh.storage.detach(name)).toMatchObject({ state: "detached" });
  expect([await documents(), await mesh.documents.search("Attached", { partition })]).toEqual([[], []]);
  expect((await mesh.storage.list()).items.map((binding) => binding.name)).not.toContain(name);
  await expect(mesh.storage.ingest(name)).rejects.toMatchObject({ code: "Conflict" });
  expect(await ingest()).toMatchObject({ documents: 2, parsed: 0 });
});

test("a newer extractor gives unread files and attachments another try, even if their latest copies are gone", async () => {
  const { extract } = extractor;
  const unable = jest
    .spyOn(extractor, "extract")
    .mockImplementation(async (bytes) =>
      Buffer.from(bytes).toString().startsWith("Novel")
        ? { status: "unsupported", reason: "It is a new format.", mediaType: "text/plain", attachments: [] }
        : extract(bytes),
    );
  const archive = zipOf({ "inner.zip": zipOf({ "b.txt": "Novel attachment" }) });
  const { at, ingest, texts } = await ingested({ "a.txt": "Novel file", "first.zip": archive });
  writeFiles(at("in/copies"), Object.fromEntries(range(20).map((n) => [`${n}.zip`, archive])));
  expect(await ingest()).toMatchObject({ parsed: 0, unreadable: 2 });
  rmSync(at("in/copies"), { recursive: true });
  unable.mockRestore();
  jest.replaceProperty(extractor, "version", "next");
  expect([await ingest(), await texts()]).toMatchObject([
    { parsed: 2, unreadable: 0 },
    ["Novel attachment", "Novel file"],
  ]);
});

test("a file that is nested too deeply is not retried there, and is read when it appears as a file of its own", async () => {
  const nested = range(11).reduce((inner) => zipOf({ inner }), Buffer.from("Core"));
  const { at, ingest, texts } = await ingested({ "deep.zip": nested });
  expect(await ingest()).toMatchObject({ parsed: 0, unreadable: 1 });
  writeFiles(at("in"), { "core.txt": "Core" });
  expect([await ingest(), await texts()]).toMatchObject([{ parsed: 1, unreadable: 0 }, ["Core"]]);
});
