import { copyFileSync, readdirSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineJob, defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { all, DATABASES, install } from "../../support/installation.ts";
import { range, scratchFolder } from "../../support/scratch.ts";

const Note = defineNodeType("Note", z.object({ text: z.string() }));

const echo = defineJob("echo")
  .input(z.string())
  .retries({ attemptsMax: 1 })
  .run((_, text) => {
    if (text === "fail") throw new Error("NUL \0 and half a pair \ud83d");
  });

const jobsOf = (mesh, filter = {}) => all((after) => mesh.jobs.list({ ...filter, after, limit: 7 }));

async function filled(choice = {}) {
  const heddle = await install(choice);
  const mesh = await heddle.open({ jobs: [echo] });
  await mesh.node(Note, "default/ferry").create({ text: "The ferry leaves at noon." });
  await (await mesh.jobs.enqueue(echo, "hello")).result();
  return { heddle, mesh };
}

const answersOf = async (mesh) => ({
  notes: (await mesh.query("nodeType:Note ferry")).items,
  jobs: await jobsOf(mesh),
  log: await mesh.audit.verify(),
});

describe.each(DATABASES)("read models on %s", (database) => {
  test("a query sees the caller's last write, pages, and filters", async () => {
    const mesh = await (await install({ database })).open({ jobs: [echo], runJobs: false });
    for (const n of range(20)) {
      await mesh.jobs.enqueue(echo, "hello", { partition: n % 2 ? "a" : "a'b", id: `${n + 100}` });
      expect(await jobsOf(mesh)).toHaveLength(n + 1);
    }
    await mesh.jobs.at("a/_Job/101").cancel();
    expect(await jobsOf(mesh, { partition: "a", statuses: ["queued"] })).toHaveLength(9);
    expect(await jobsOf(mesh, { statuses: ["cancelled"] })).toMatchObject([{ path: "a/_Job/101", createdBy: "owner" }]);
  });

  test("text that PostgreSQL cannot store does not stop projection", async () => {
    const mesh = await (await install({ database })).open({ jobs: [echo] });
    await expect((await mesh.jobs.enqueue(echo, "fail")).result()).rejects.toThrow("NUL");
    expect(await jobsOf(mesh)).toMatchObject([{ failure: { message: "NUL \ufffd and half a pair \ufffd" } }]);
  });

  test("a rebuild gives the same answers, even to queries that run meanwhile", async () => {
    const { heddle, mesh } = await filled({ database });
    const before = await answersOf(mesh);
    expect([before.notes.length, before.jobs.length]).toEqual([1, 1]);
    expect(await Promise.all([answersOf(mesh), mesh.rebuild(), answersOf(mesh)])).toEqual([before, undefined, before]);
    await mesh.close();
    expect((await heddle.cli("rebuild")).code).toBe(0);
    expect(await answersOf(await heddle.open())).toEqual(before);
  });

  test("read models that are ahead of a restored log, or from another log, are replaced", async () => {
    const heddle = await install({ database });
    const log = join(heddle.store.data, "log.sqlite");
    const backup = join(scratchFolder(), "log.sqlite");
    async function session(...ids: string[]) {
      const mesh = await heddle.open({ runJobs: false });
      for (const id of ids) await mesh.jobs.enqueue(echo, "hello", { id });
      const jobs = await jobsOf(mesh);
      await mesh.close();
      return jobs.map(({ path }) => path.split("/").at(-1));
    }
    await session("a");
    copyFileSync(log, backup);
    await session("b");
    copyFileSync(backup, log);
    expect(await session()).toEqual(["a"]);
    rmSync(log);
    expect(await session("x", "y")).toEqual(["x", "y"]);
  });
});

if (DATABASES.includes("PostgreSQL")) {
  test("two hosts that share one PostgreSQL apply each event once", async () => {
    const heddle = await install({ log: "EventStoreDB", database: "PostgreSQL" });
    const meshes = [await heddle.open({ runJobs: false }), await heddle.openAnother({ runJobs: false })];
    await Promise.all(
      meshes.map(async (mesh, host) => {
        for (const n of range(15)) {
          await mesh.jobs.enqueue(echo, "hello", { partition: `host${host}` });
          expect(await jobsOf(mesh, { partition: `host${host}` })).toHaveLength(n + 1);
        }
      }),
    );
  });
}

test("a read-model folder that is deleted or damaged is rebuilt automatically", async () => {
  const { heddle, mesh } = await filled();
  const before = await answersOf(mesh);
  await mesh.close();
  const folder = join(heddle.store.data, "read-models");
  // PostgreSQL numbers the files of users' tables from 16384.
  const tables = () =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => /^base.\d+.1[6-9]\d{3}$/.test(name))
      .map((name) => join(folder, name));
  function rotUnseen(file: string) {
    const { size, atime, mtimeMs } = statSync(file);
    writeFileSync(file, Buffer.alloc(size, 0x5a));
    utimesSync(file, atime, mtimeMs / 1000);
  }
  const harms = [
    () => rmSync(folder, { recursive: true }),
    () => tables().map((file) => truncateSync(file)),
    () => tables().map(rotUnseen),
  ];
  for (const harm of harms) {
    expect(tables().length).toBeGreaterThan(5);
    harm();
    const reopened = await heddle.open();
    expect(await answersOf(reopened)).toEqual(before);
    await reopened.close();
  }
});

test("a query is never older than a node that its host has just read, whoever wrote it", async () => {
  const heddle = await install({ log: "EventStoreDB" });
  const [reader, writer] = [await heddle.open({ runJobs: false }), await heddle.openAnother({ runJobs: false })];
  for (const n of range(5)) {
    const { path } = await writer.jobs.enqueue(echo, "hello");
    await reader.jobs.at(path).get();
    expect(await jobsOf(reader)).toHaveLength(n + 1);
  }
});
