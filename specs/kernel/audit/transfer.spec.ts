import { readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { systemClock } from "../../../adapters/kernel/system-clock.ts";
import { defineJob, defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { plainNode } from "../../../domain/kernel/node/plain-node.ts";
import { asProcess } from "../../../services/kernel/processes/process.ts";
import { Processes } from "../../../services/kernel/processes/processes.ts";
import { historyOf, inLogFile, install } from "../../support/installation.ts";
import { range, scratchFolder, until } from "../../support/scratch.ts";
import { copyOf, IDLE, installBare, linesOf, newFile, withLog, withMesh } from "../../support/transfer.ts";

const Note = defineNodeType("Note", z.object({ text: z.string() }));

test("a log that moves to EventStoreDB and back gives the same answers and digest, and its parked job resumes", async () => {
  let drafts = 0;
  const letter = defineJob("letter").run(async (job) => [
    await job.step("draft", () => ++drafts),
    (await job.waitForAny("go", [{ signal: "go" }])).value,
  ]);
  const first = await (await install()).open({ jobs: [letter] });
  await first.node(Note, "default/will").create({ text: "The orchard goes to the cat." });
  const parked = await first.jobs.enqueue(letter);
  await until(async () => (await parked.get()).status === "parked");
  const answersOf = async (mesh) => ({
    verification: await mesh.audit.verify(),
    hits: (await mesh.query("nodeType:Note orchard")).items,
    jobs: await mesh.jobs.list(),
    history: await historyOf(mesh, parked.path),
  });
  const answers = await answersOf(first);
  const { ok, events, digest } = answers.verification;
  expect([ok, answers.hits.length]).toEqual([true, 1]);

  let source = first;
  const copies = [await install({ log: "EventStoreDB" }), await install()];
  const meshes = [];
  for (const copy of copies) {
    const file = newFile();
    expect(await source.exportLog(file)).toEqual({ events, digest });
    expect(linesOf(file)).toHaveLength(events);
    expect(await copy.json("audit", "import", file)).toEqual({ events, digest });
    source = await copy.open({ jobs: [letter] });
    meshes.push(source);
    expect(await answersOf(source)).toEqual(answers);
  }
  await source.rebuild();
  expect(await answersOf(source)).toEqual(answers);
  for (const mesh of meshes) {
    await mesh.jobs.at(parked.path).signal("go", "posted");
    expect(await mesh.jobs.at(parked.path).result()).toEqual([1, "posted"]);
  }
  expect(copies.flatMap(({ warnings }) => warnings)).toEqual([]);
}, 90_000);

test("after an import, process managers repeat no old effect and miss none", async () => {
  const create = (execute, id: string) =>
    execute(plainNode, `default/${id}`, { type: "Create", nodeType: Note, content: { text: id }, details: {} });
  const seen = { early: [], late: [], foreign: [] };
  const start = async (log, names: string[], runs: boolean) => {
    const reactions = [{ fold: plainNode, react: ({ path }) => [path.slice("default/".length)] }];
    const all = names.map((name) => asProcess({ name, reactions }, async (id) => seen[name].push(id)));
    const processes = new Processes({ log, clock: systemClock, warn: () => {} }, all, runs);
    await processes.registered;
    return processes;
  };
  const [source, target] = [await installBare(), await installBare()];
  await withLog(source, async (log, execute) => {
    await create(execute, "before");
    const processes = await start(log, ["early"], true);
    await create(execute, "handled");
    await until(() => seen.early.length === 1);
    await processes.stop();
    await start(log, ["late"], false);
    await create(execute, "pending");
  });
  await withLog(target, (log) => start(log, ["early", "late", "foreign"], false));

  await withLog(await copyOf(source, target), async (log, execute) => {
    const processes = await start(log, ["early", "late", "foreign"], true);
    await until(() => seen.early.includes("pending") && seen.late.includes("pending"));
    await create(execute, "new");
    await until(() => Object.values(seen).every((ids) => ids.includes("new")));
    await processes.stop();
  });
  expect(seen).toEqual({ early: ["handled", "pending", "new"], late: ["pending", "new"], foreign: ["new"] });
});

test("an export taken while a host writes is a prefix of its log", async () => {
  const mesh = await (await installBare()).open();
  let [written, isDone] = [0, false];
  const writing = Promise.all(
    range(8).map(async () => {
      while (!isDone) await mesh.node(Note, `default/${written++}`).create({ text: "" });
    }),
  );
  await until(() => written > 100);
  const file = newFile();
  const exported = await mesh.exportLog(file);
  isDone = true;
  await writing;
  expect(await mesh.audit.verify(exported.digest)).toMatchObject({ ok: true });
  expect(await withMesh(await installBare(), (copy) => copy.importLog(file))).toEqual(exported);
});

describe("with a small export", () => {
  let source;
  let file: string;
  let exported;
  let lines: string[];
  const saved = (content: string | Buffer) => join(scratchFolder({ "log.jsonl": content }), "log.jsonl");

  beforeAll(async () => {
    source = await installBare();
    file = newFile();
    await withMesh(source, async (mesh) => {
      for (const index of range(6)) await mesh.node(Note, `acme/${index}`).create({ text: `Größe\u2028${index}` });
    });
    exported = await source.json("audit", "export", file);
    lines = linesOf(file);
  });

  test("a bad file is refused with its line before anything is written, and a BOM and CRLF do no harm", async () => {
    const mesh = await (await installBare()).open(IDLE);
    const cases = [
      [lines.slice(0, -1).join("\n"), "cut short after line 6"],
      [lines.join("\n").slice(0, -20), "Line 7 of"],
      ["", "holds no events"],
      [lines.toSpliced(3, 1).join("\n"), /Line 4 of .*event 5, but event 4 was expected/],
      [lines.with(2, lines[2].replace("Größe", "Grosse")).join("\n"), /Line 3 of .*hash/],
      [lines.with(4, '{"hello":1}').join("\n"), /Line 5 of .*not an exported event/],
      [[...lines, ...lines].join("\n"), /Line 8 of .*after the end/],
      [Buffer.from(`\ufeff${lines.join("\n")}`, "utf16le"), /Line 1 of .*UTF-8/],
    ];
    for (const [content, message] of cases) await expect(mesh.importLog(saved(content))).rejects.toThrow(message);
    expect((await mesh.audit.verify()).events).toBe(0);
    expect(await mesh.importLog(saved(`\ufeff${lines.join("\r\n")}\r\n\r\n`))).toEqual(exported);
    expect((await mesh.node(Note, "acme/5").get()).content.text).toBe("Größe\u20285");
  });

  test("an import needs an empty log, and a host that runs no jobs", async () => {
    await expect(withMesh(source, (mesh) => mesh.importLog(file))).rejects.toThrow("not empty");
    await expect((await (await installBare()).open()).importLog(file)).rejects.toThrow("runJobs: false");
  });

  test.each([3, 6])(
    "an import that is interrupted after event %i runs no jobs, and can be run again",
    async (event) => {
      const copy = await copyOf(source);
      const { stream } = JSON.parse(lines[event]);
      inLogFile(
        copy.store.data,
        `delete from records where position > (select position from records where stream = '${stream}')`,
      );
      await expect(copy.open()).rejects.toThrow("has not finished");
      await expect(withMesh(copy, (mesh) => mesh.exportLog(newFile()))).rejects.toThrow("has not finished");
      expect(await withMesh(copy, (mesh) => mesh.importLog(file))).toEqual(exported);
      expect(await (await copy.open()).audit.verify(exported.digest)).toMatchObject({ ok: true, ...exported });
    },
  );

  test("an export overwrites only an earlier export, and leaves no file if the log is damaged", async () => {
    const copy = await copyOf(source);
    const thesis = saved("My thesis");
    await expect(withMesh(copy, (mesh) => mesh.exportLog(thesis))).rejects.toThrow("not an earlier export");
    writeFileSync(thesis, lines[0]);
    expect(await withMesh(copy, (mesh) => mesh.exportLog(thesis))).toEqual(exported);

    inLogFile(copy.store.data, "update records set data = 'x' where stream = 'node-acme/3'");
    const doomed = newFile();
    await expect(withMesh(copy, (mesh) => mesh.exportLog(doomed))).rejects.toMatchObject({ code: "Damaged" });
    expect(readdirSync(dirname(doomed))).toEqual([]);
  });
});
