import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { jest } from "@jest/globals";
import { storageModule } from "../../../adapters/documents/modules.ts";
import { hostOf } from "../../../adapters/sdk/owners-mesh.ts";
import { contentReader, writeContent } from "../../../services/documents/reading/content.ts";
import { shredContent } from "../../../services/kernel/streams/content.ts";
import { DATABASES, historyOf, install } from "../../support/installation.ts";
import { gate, scratchFolder, until } from "../../support/scratch.ts";
import { mailOf } from "../support/documents.ts";
import { documentsOf } from "../support/listing.ts";

const text = (name: string, words: string) => ({ name, bytes: Buffer.from(words) });

function container() {
  const forwarded = mailOf({ text: "Forwarded.", attachments: [text("deep.txt", "Signed by Ottokar Wuzzleworth.")] });
  const attachments = [text("terms.txt", "The usual terms."), { name: "earlier.eml", bytes: forwarded }];
  return scratchFolder({
    "private.eml": mailOf({
      from: "Ida Quillfeather <ida@example.com>",
      text: "My diagnosis is zymoglyphitis.",
      attachments,
    }),
    "terms.txt": "The usual terms.",
  });
}

/** The top-level entries of the data folder in which the word lies. */
const holders = (data: string, word: RegExp) => [
  ...new Set(
    readdirSync(data, { recursive: true, encoding: "utf8" })
      .filter((name) => statSync(join(data, name)).isFile() && word.test(readFileSync(join(data, name), "latin1")))
      .map((name) => name.split(/[/.]/)[0]),
  ),
];

test("after an erasure its words are in no file, the history verifies and names who did it, and a rerun does not bring it back", async () => {
  const heddle = await install();
  const folder = container();
  await heddle.json("ingest", folder);
  const { data } = heddle.store;
  const words = /zymoglyphitis|quillfeather|wuzzleworth/i;
  expect(holders(data, /zymoglyphitis/).sort()).toEqual(["log", "read-models"]);
  const { digest } = await heddle.json("audit", "verify");

  const mesh = await heddle.open();
  const { erased, awaiting } = await heddle.json("erase", "private.eml", "--yes");
  expect([erased.length, awaiting, holders(data, words)]).toEqual([3, [], []]);

  expect(await mesh.ingest(folder)).toMatchObject({ files: 2, documents: 1, parsed: 0, unreadable: 0 });
  expect(await documentsOf(mesh)).toMatchObject([{ paths: ["terms.txt"], attachedTo: [] }]);
  expect(await mesh.documents.search("zymoglyphitis")).toMatchObject([{ paths: ["terms.txt"] }]);
  expect((await historyOf(mesh, erased.at(-1))).at(-1)).toMatchObject({
    type: "DocumentErased",
    actor: "owner",
    data: { approvedBy: ["owner"] },
  });
  expect(await mesh.audit.verify(digest)).toMatchObject({ ok: true });
  await mesh.close();
  expect(holders(data, words)).toEqual([]);
});

test("on a shared log an erasure needs another user's signature, survives a rebuild, and lists what the operator must still do", async () => {
  const database = DATABASES.at(-1);
  const mesh = await (await install({ log: "EventStoreDB", database })).open();
  await mesh.ingest(container());
  await mesh.access.createUser("ben");
  await mesh.access.grant("default", "ben", "Viewer");
  const request = await mesh.as("ben").documents.requestErasure("private.eml", { approvers: ["owner"] });
  expect(request.preview).toMatch(/private.eml.*2 documents/s);
  await expect(mesh.as("ben").approvals.sign(request.path, request.hash)).rejects.toMatchObject({
    code: "AccessDenied",
  });
  await mesh.approvals.sign(request.path, request.hash);

  const { awaiting } = await until(async () => (await mesh.approvals.get(request.path)).result);
  expect([/scavenge/.test(awaiting), /VACUUM/.test(awaiting)]).toEqual([true, database === "PostgreSQL"]);
  expect(await documentsOf(mesh)).toHaveLength(1);
  await mesh.rebuild();
  expect(await documentsOf(mesh)).toHaveLength(1);
  expect(await mesh.documents.search("zymoglyphitis")).toMatchObject([{ paths: ["terms.txt"] }]);
  expect((await mesh.audit.verify()).ok).toBe(true);
});

test("an attachment that is parsed during an erasure is erased with its own attachments", async () => {
  const heddle = await install();
  const mesh = await heddle.open();
  const { extractor, streams } = hostOf(mesh).hostOf(storageModule);
  const [extract, execute] = [extractor.extract.bind(extractor), streams.execute.bind(streams)];
  const [parsing, erasing] = [gate(), gate()];
  let isHeld = false;
  jest.spyOn(extractor, "extract").mockImplementation(async (bytes, password) => {
    if (Buffer.from(bytes).includes("Forwarded.")) {
      parsing.open();
      await erasing.opened;
    }
    return extract(bytes, password);
  });
  jest.spyOn(streams, "execute").mockImplementation(async (...args) => {
    if (args[2].type === "Erase" && !isHeld) {
      isHeld = true;
      erasing.open();
      await until(async () => (await documentsOf(mesh)).some(({ text }) => text?.includes("Wuzzleworth")));
    }
    return execute(...args);
  });
  const ingested = mesh.ingest(container());
  await parsing.opened;

  const request = await mesh.documents.requestErasure("private.eml");
  await mesh.approvals.sign(request.path, request.hash);
  const { erased } = await until(async () => (await mesh.approvals.get(request.path)).result);
  await ingested;
  await mesh.close();
  expect([erased.length, holders(heddle.store.data, /wuzzleworth/i)]).toEqual([3, []]);
});

test("nothing can be stored for an erased document, even if it had nothing before", async () => {
  const { log } = hostOf(await (await install({ database: "unused" })).open());
  const range = await writeContent(log, "default/read", "references", ["before"]);
  for (const path of ["default/read", "default/unread"]) {
    await shredContent(log, path);
    await expect(writeContent(log, path, "references", ["after"])).rejects.toMatchObject({ code: "StaleLease" });
  }
  expect(await contentReader(log)("default/read", "references", range)).toBeUndefined();
});

test("a caller who waits for an erasure or a training is told that its queue is paused", async () => {
  const heddle = await install();
  const mesh = await heddle.open();
  await mesh.ingest(scratchFolder({ "note.txt": "The lighthouse needs paint." }));
  for (const name of ["default", "builds"]) await mesh.queues.pause({ name });
  await expect(mesh.labels.learn()).rejects.toMatchObject({ code: "Parked" });
  expect(await heddle.cli("erase", "note.txt", "--yes")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("heddle queues resume default --partition default"),
  });
  await mesh.queues.resume({ name: "default" });
  await until(async () => (await documentsOf(mesh)).length === 0);
});
