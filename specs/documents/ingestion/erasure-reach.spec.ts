import { hash } from "node:crypto";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { jest } from "@jest/globals";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { install } from "../../support/installation.ts";
import { gate, scratchFolder, writeFiles } from "../../support/scratch.ts";
import { mailOf, zipOf } from "../support/documents.ts";
import { erase, outcomeOf } from "../support/erasure.ts";
import { useQuickHost } from "../support/quick-host.ts";

let mesh;
let partitions = 0;
const { extractor } = useQuickHost((opened) => {
  mesh = opened;
});

/** Blocks the parses of these bytes until they are released. */
function holdParse(held: string | Buffer) {
  const [begun, released, { extract }] = [gate(), gate(), extractor];
  jest.spyOn(extractor, "extract").mockImplementation(async (bytes, password) => {
    if (Buffer.from(held).equals(bytes)) {
      begun.open();
      await released.opened;
    }
    return extract(bytes, password);
  });
  return { begun: begun.opened, release: released.open };
}

const attached = (name: string, content: string | Buffer) => ({ name, bytes: Buffer.from(content) });

/** The user who manages it reads no other partition, so a file's path is enough to name a file. */
async function newPartition() {
  const partition = `p${++partitions}`;
  await mesh.access.createPartition(partition);
  async function user(name: string, role?: string) {
    await mesh.access.createUser(`${name}-${partition}`);
    if (role) await mesh.access.grant(partition, `${name}-${partition}`, role);
    return { id: `${name}-${partition}`, ...mesh.as(`${name}-${partition}`) };
  }
  const keeper = await user("keeper", "Admin");
  async function container(files) {
    const folder = scratchFolder(files);
    const { name } = await mesh.storage.attachFolder(folder, { partition });
    const ingest = (changes = {}) => {
      writeFiles(folder, changes);
      return mesh.storage.ingest(name);
    };
    return { folder, collection: `${partition}/_Ingest/${name}`, ingest };
  }
  /** The last word of each document that can still be read, whether or not it is still in a container. */
  async function kept() {
    const { items } = await mesh.query(`namespace:${partition}/_Ingest scope:descendants nodeType:Document`);
    const documents = await Promise.all(items.map(({ path }) => mesh.documents.get(path, { text: true })));
    return documents.flatMap(({ text }) => text.match(/(\w+)\W*$/)?.[1] ?? []).sort();
  }
  return { partition, keeper, user, container, kept, erase: (name: string) => erase(mesh, name, keeper) };
}

test("erasing a path erases every version of its file, also under former names and after the file is deleted", async () => {
  const { container, kept, erase } = await newPartition();
  const { folder, ingest } = await container({ "scan.txt": "Another" });
  const rename = (to: string) => renameSync(join(folder, "scan.txt"), join(folder, to));
  await ingest();
  rename("another.txt");
  await ingest({ "scan.txt": "First" });
  await ingest({ "scan.txt": "Second" });
  rename("letter.txt");
  await ingest();
  await ingest({ "letter.txt": "Third" });
  rmSync(join(folder, "letter.txt"));
  await ingest();
  expect(await kept()).toEqual(["Another", "First", "Second", "Third"]);

  expect((await erase("letter.txt")).preview).toMatch(/letter.txt.*2 other versions/s);
  expect(await kept()).toEqual(["Another"]);
  await expect(erase("letter.txt")).rejects.toMatchObject({ code: "Conflict" });
});

test("erasing a hash erases one version, and erasing the path then erases the rest", async () => {
  const { container, kept, erase } = await newPartition();
  const { ingest } = await container({ "a.txt": "First" });
  await ingest();
  await ingest({ "a.txt": "Second" });
  await erase(hash("sha256", "Second"));
  expect(await kept()).toEqual(["First"]);
  await erase("a.txt");
  expect(await kept()).toEqual([]);
});

test("a version that arrives after the request needs a new signature", async () => {
  const { container, kept, keeper } = await newPartition();
  const { ingest } = await container({ "a.txt": "First" });
  await ingest();
  const { path, hash } = await keeper.documents.requestErasure("a.txt", { approvers: ["owner"] });
  await ingest({ "a.txt": "Second" });
  await mesh.approvals.sign(path, hash);
  const changed = await outcomeOf(mesh, path);
  expect([changed.status, await kept()]).toEqual(["pending", ["First", "Second"]]);
  await mesh.approvals.sign(path, changed.hash);
  expect([(await outcomeOf(mesh, path)).status, await kept()]).toEqual(["completed", []]);
});

test("an erasure covers present and future copies in its partition, and spares other partitions and attachments that also occur elsewhere", async () => {
  const [own, other] = [await newPartition(), await newPartition()];
  const attachments = [attached("private.txt", "Private"), attached("terms.txt", "Terms")];
  const mail = mailOf({ text: "Mail", attachments });
  const first = await own.container({ "mail.eml": mail });
  const second = await own.container({ "copy.eml": mail, "terms.txt": "Terms" });
  const foreign = await other.container({ "mail.eml": mail });
  for (const { ingest } of [first, second, foreign]) await ingest();

  expect((await own.erase("mail.eml")).preview).toContain(`${second.collection}/copy.eml`);
  expect([await own.kept(), await other.kept()]).toEqual([
    ["Terms", "Terms"],
    ["Mail", "Private", "Terms"],
  ]);

  const later = await own.container({ "again.eml": mail, "all.zip": zipOf({ "renamed.txt": "Private" }) });
  expect(await later.ingest()).toMatchObject({ documents: 1, parsed: 1 });
  expect(await own.kept()).toEqual(["Terms", "Terms"]);
});

test("no original is served that holds an erased attachment, at any depth, even before it has been parsed", async () => {
  const { container, erase, keeper } = await newPartition();
  const mail = mailOf({ text: "Mail", attachments: [attached("results.txt", "Private")] });
  const { ingest } = await container({
    "mail.eml": mail,
    "all.zip": zipOf({ "mail.eml": mail }),
    "other.txt": "Other",
  });
  await ingest();
  await erase(hash("sha256", "Private"));
  const isServed = (name: string) =>
    keeper.documents.original(name).then(
      () => true,
      ({ message }) => message,
    );
  const withheld = expect.stringMatching(/holds an erased document/);
  expect(await Promise.all(["mail.eml", "all.zip", "other.txt"].map(isServed))).toEqual([withheld, withheld, true]);

  const late = zipOf({ "inner.zip": zipOf({ "results.txt": "Private" }) });
  const parse = holdParse(late);
  const ingested = ingest({ "late.zip": late });
  await parse.begun;
  const whileParsed = await isServed("late.zip");
  parse.release();
  await ingested;
  expect([whileParsed, await isServed("late.zip")]).toEqual([withheld, withheld]);
});

test("a denied attachment is not served inside its mail, even before that has been parsed", async () => {
  const { container, user } = await newPartition();
  const { collection, ingest } = await container({});
  const [ana, ben] = [await user("ana", "Viewer"), await user("ben", "Viewer")];
  await mesh.access.deny(`${collection}/mail.eml/results.txt`, ana.id, "Viewer");
  const mail = mailOf({ text: "Mail", attachments: [attached("results.txt", "Private")] });
  const parse = holdParse(mail);
  const ingested = ingest({ "mail.eml": mail });
  await parse.begun;
  const ask = () =>
    Promise.all(
      [ana, ben].map(({ documents }) =>
        documents.original("mail.eml").then(
          ({ name }) => name,
          ({ code }) => code,
        ),
      ),
    );
  const whileParsed = await ask();
  parse.release();
  await ingested;
  expect([whileParsed, await ask()]).toEqual([
    ["AccessDenied", "mail.eml"],
    ["AccessDenied", "mail.eml"],
  ]);
});

test("a copy that is being parsed during the erasure is never stored", async () => {
  const { container, erase, kept, partition } = await newPartition();
  await (await container({ "a.txt": "Private" })).ingest();
  const parse = holdParse("Private");
  const second = await container({ "mail.eml": mailOf({ text: "Mail", attachments: [attached("b.txt", "Private")] }) });
  const ingested = second.ingest();
  await parse.begun;
  await erase("a.txt");
  parse.release();
  await ingested;
  expect(await kept()).toEqual(["Mail"]);
  expect(JSON.stringify(await mesh.documents.list({ partition }))).not.toContain("b.txt");
  await expect(
    mesh.documents.original(`${second.collection}/${hash("sha256", readFileSync(join(second.folder, "mail.eml")))}`),
  ).rejects.toThrow(/erased/);
});

test("a request reveals no copy that its requester cannot read, and is withheld from users who cannot read its file", async () => {
  const { container, user, kept } = await newPartition();
  const [open, closed] = [await container({ "a.txt": "Private" }), await container({ "dismissal.txt": "Private" })];
  for (const { ingest } of [open, closed]) await ingest();
  const [ana, ben] = [await user("ana", "Viewer"), await user("ben", "Viewer")];
  await mesh.access.deny(closed.collection, ana.id, "Viewer");
  await mesh.access.deny(open.collection, ben.id, "Viewer");

  const { path } = await erase(mesh, "a.txt", ana);
  const shown = await ana.approvals.get(path);
  expect(shown.result.erased).toEqual([`${open.collection}/${hash("sha256", "Private")}`]);
  expect(JSON.stringify(shown)).not.toMatch(/dismissal|copies/);
  await expect(ben.approvals.get(path)).rejects.toMatchObject({ code: "AccessDenied" });
  expect(await kept()).toEqual([]);
});

test("a signer who may not delete an earlier version erases none", async () => {
  const { container, user, keeper, kept } = await newPartition();
  const { collection, folder, ingest } = await container({ "a.txt": "First" });
  await ingest();
  renameSync(join(folder, "a.txt"), join(folder, "b.txt"));
  await ingest({ "a.txt": "Second" });
  const ana = await user("ana", "Viewer");
  await mesh.access.grant(`${collection}/${hash("sha256", "Second")}`, ana.id, "Admin");
  const request = await keeper.documents.requestErasure("a.txt", { approvers: [ana.id] });
  await ana.approvals.sign(request.path, request.hash);
  expect(await outcomeOf(mesh, request.path)).toMatchObject({
    status: "failed",
    reason: expect.stringMatching(/may not delete every version/),
  });
  expect(await kept()).toEqual(["First", "Second"]);
});

test("the ids of ingestion's jobs cannot be used to confirm a guess of a document", async () => {
  const { container, partition } = await newPartition();
  const { collection, ingest } = await container({ "a.txt": "Private", "empty.txt": "" });
  await ingest();
  await mesh.documents.reparse(`${collection}/${hash("sha256", "")}`);
  const paths = (await mesh.jobs.list({ partition })).items.map(({ path }) => path);
  expect(paths).toHaveLength(4);
  for (const content of ["Private", ""]) expect(paths.join()).not.toContain(hash("sha256", content).slice(0, 16));
});

test("what the first release erased stays out of a new container, and its files can be erased by path", async () => {
  const heddle = await install();
  const log = gunzipSync(readFileSync(packageFile("specs/fixtures/stored/0.1.0/log.sqlite.gz")));
  writeFileSync(join(heddle.store.data, "log.sqlite"), log);
  const upgraded = await heddle.open();
  const folder = scratchFolder({
    "back.txt": readFileSync(packageFile("packs/generic/corpus/archive/DOC-2023-0112.txt")),
  });
  expect(await upgraded.ingest(folder)).toMatchObject({ files: 1, documents: 0, parsed: 0 });
  await heddle.json("erase", "DOC-2023-0098.txt", "--yes");
  expect((await upgraded.documents.list()).items.flatMap(({ paths }) => paths)).toEqual(["reservation.eml"]);
});
