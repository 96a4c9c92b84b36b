import { document } from "../../../domain/documents/document/document.ts";
import { contentReader, writeContent } from "../../../services/documents/reading/content.ts";
import { contentStreamOf } from "../../../services/kernel/streams/content.ts";
import { inLogFile, install } from "../../support/installation.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { copyOf, installBare, newFile, withLog } from "../../support/transfer.ts";
import { documentsOf } from "../support/listing.ts";

test("documents that move to EventStoreDB and back give the same answers and digest", async () => {
  let source = await (await install()).open();
  await source.ingest(scratchFolder({ "will.txt": "Ada Byron leaves the orchard in Kent to her cat." }));
  const answersOf = async (mesh) => ({
    verification: await mesh.audit.verify(),
    documents: await documentsOf(mesh),
    hits: await mesh.documents.search("who inherits the fruit trees"),
  });
  const answers = await answersOf(source);
  const { ok, events, digest } = answers.verification;
  expect([ok, answers.hits.length]).toEqual([true, 1]);

  for (const copy of [await install({ log: "EventStoreDB" }), await install()]) {
    const file = newFile();
    expect(await source.exportLog(file)).toEqual({ events, digest });
    expect(await copy.json("audit", "import", file)).toEqual({ events, digest });
    source = await copy.open();
    expect(await answersOf(source)).toEqual(answers);
    expect(copy.warnings).toEqual([]);
  }
});

test("an export omits erased and uncommitted content, and the rest keeps its position", async () => {
  const path = `default/_Ingest/inbox/${"a".repeat(64)}`;
  const source = await installBare();
  const ranges = await withLog(source, async (log, execute) => {
    const write = (text: string) => writeContent(log, path, "labels", text);
    const written = [];
    for (const text of ["to be erased", "never committed", "slow", "quick"]) written.push(await write(text));
    const [erased, , slow, quick] = written;
    await execute(document, path, { type: "Claim", claim: { job: "j", run: 1 }, source: { parent: "p" }, tools: {} });
    for (const content of [erased, quick, slow]) {
      const progress = { type: "DocumentLabelled", content, pack: content.hash };
      await execute(document, path, { type: "Record", lease: { job: "j", epoch: 1 }, progress });
    }
    await log.truncate(contentStreamOf(path), 1);
    return [erased, slow, quick];
  });
  const copy = await copyOf(source);
  expect(JSON.stringify(inLogFile(copy.store.data, "select data from records"))).not.toMatch(/erased|never/);
  const read = (log) => Promise.all(ranges.map((one) => contentReader(log)(path, "labels", one)));
  expect(await withLog(copy, read)).toEqual([undefined, "slow", "quick"]);
});

test("an export leaves out erased content that has yet to be truncated", async () => {
  const path = `default/_Ingest/inbox/${"a".repeat(64)}`;
  const source = await installBare();
  await withLog(source, async (log, execute) => {
    const progress = {
      type: "DocumentLabelled",
      content: await writeContent(log, path, "labels", "private"),
      pack: "p",
    };
    await execute(document, path, { type: "Claim", claim: { job: "j", run: 1 }, source: { parent: "p" }, tools: {} });
    await execute(document, path, { type: "Record", lease: { job: "j", epoch: 1 }, progress });
    await execute(document, path, { type: "Erase", approvedBy: [] });
  });
  const records = JSON.stringify(inLogFile((await copyOf(source)).store.data, "select type, data from records"));
  expect(records).toContain("DocumentErased");
  expect(records).not.toContain("private");
});

test("changing a document's stored text makes heddle audit verify fail", async () => {
  const heddle = await install();
  await heddle.json("ingest", scratchFolder({ "will.txt": "All goes to the cat." }));
  inLogFile(heddle.store.data, "update records set data = replace(data, 'cat', 'dog') where type = 'TextStored'");
  expect(await heddle.cli("audit", "verify")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("has been altered"),
  });
});
