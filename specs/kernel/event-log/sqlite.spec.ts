import { randomUUID } from "node:crypto";
import { copyFile, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { openSqliteLog } from "../../../adapters/kernel/sqlite/sqlite-log.ts";
import { NO_STREAM } from "../../../services/kernel/ports/event-log.ts";
import { code, follow, idsOf, record, records, runProgram, storedIds, until } from "./helpers.ts";

let folder;
let file;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "heddle-sqlite-"));
});
beforeEach(() => {
  file = join(folder, `${randomUUID()}.db`);
});
afterAll(() => rm(folder, { recursive: true }));

function execute(sql: string): void {
  const database = new DatabaseSync(file);
  database.exec(sql);
  database.close();
}

const onLog = (body: string, limits?: string) =>
  runProgram(
    `const workers = [];
    process.on("worker", (worker) => workers.push(worker));
    const log = await openSqliteLog(${JSON.stringify(file)});
    ${body}`,
    limits,
  );

test("a log of a newer format is refused, and the error says what to do", async () => {
  await (await openSqliteLog(file)).close();
  execute("PRAGMA user_version = 2");
  await expect(openSqliteLog(file)).rejects.toThrow(/has format 2.*Upgrade Heddle/);
});

test.each([
  ["another program's database", () => execute("CREATE TABLE notes (text)"), /another program's database/],
  ["a file that is no database", () => writeFile(file, "Dear diary,\n".repeat(100)), /not a database/],
])("%s is refused and left as it was", async (_, prepare, message) => {
  await prepare();
  const before = await readFile(file);
  await expect(openSqliteLog(file)).rejects.toThrow(message);
  expect((await readFile(file)).equals(before)).toBe(true);
});

test("a missing folder gives an error that names the file", async () => {
  const opening = openSqliteLog(join(folder, "missing", "log.db"));
  await expect(opening).rejects.toEqual(code("Unavailable"));
  await expect(opening).rejects.toThrow(join("missing", "log.db"));
});

test("appends that wait together share commits", async () => {
  const log = await openSqliteLog(file);
  await Promise.all(records(320).map((one, index) => log.append(`s-${index}`, NO_STREAM, [one])));
  // After a 32-byte header, each frame is 24 bytes and a page. The frame that ends a commit has a size at offset 4.
  const wal = await readFile(`${file}-wal`);
  let commits = 0;
  for (let at = 32; at < wal.length; at += 24 + wal.readUInt32BE(8)) commits += wal.readUInt32BE(at + 4) > 0 ? 1 : 0;
  await log.close();
  expect(commits).toBeGreaterThan(1);
  expect(commits).toBeLessThan(16);
});

test("sparse streams in a long log are followed in log order, from any position", async () => {
  const log = await openSqliteLog(file);
  const rare = [];
  for (const [index, stream] of ["rare-z", "odd-1", "rare-a", "odd-0"].entries()) {
    await log.append("common", index * 3_000 - 1, records(3_000));
    const written = records(700);
    rare.push({ ids: idsOf(written), ...(await log.append(stream, NO_STREAM, written)) });
  }
  const followAfter = async (after) =>
    idsOf(await follow(log, { prefixes: ["rare-", "odd-", "rare-a"], after }).caughtUp());
  expect(await followAfter("start")).toEqual(rare.flatMap(({ ids }) => ids));
  expect(await followAfter(rare[0].position)).toEqual(rare.slice(1).flatMap(({ ids }) => ids));
  await log.close();
});

test("live followers share one object for each record", async () => {
  const log = await openSqliteLog(file);
  const [first, second] = [follow(log), follow(log)];
  await Promise.all([first.caughtUp(), second.caughtUp()]);
  await log.append("s", NO_STREAM, records(1));
  expect((await first.reach(1))[0]).toBe((await second.reach(1))[0]);
  await log.close();
});

test("once a shredding has resolved, the dropped text is in none of the log's files", async () => {
  const log = await openSqliteLog(file);
  const isOnDisk = async () =>
    (await readFile(file)).includes("Confidential") || (await readFile(`${file}-wal`)).includes("Confidential");
  await log.append("s", NO_STREAM, [record({ text: "Confidential" }), record({ text: "Confidential ".repeat(9_000) })]);
  await log.append("s", 1, records(1));
  expect(await isOnDisk()).toBe(true);
  await log.truncate("s", 2, "shred");
  expect(await isOnDisk()).toBe(false);
  await log.close();
});

test("after closing, the one file holds the whole log", async () => {
  const [log, written] = [await openSqliteLog(file), records(2)];
  await log.append("s", NO_STREAM, written);
  await log.close();
  await copyFile(file, `${file}.copy`);
  const copy = await openSqliteLog(`${file}.copy`);
  expect(await storedIds(copy, "s")).toEqual(idsOf(written));
  await copy.close();
});

test.each([
  ["while the writer starts", ""],
  [
    "in the middle of a commit",
    "await Promise.race(Array.from({ length: 9_000 }, (_, n) => log.append('s' + n, -1, [record()])));",
  ],
])("a process that exits %s keeps its exit code", async (_, work) => {
  expect(await onLog(`${work} process.exit(3);`).ended).toEqual({ exit: 3, stdout: "", stderr: "" });
});

test("when the disk is full, that commit fails clearly and later ones work", async () => {
  // The file size limit, in blocks of 512 or 1,024 bytes, stands in for a full disk.
  const { ended } = onLog(
    `const large = record({ text: "x".repeat(900_000) });
    const failed = await Promise.allSettled([log.append("a", -1, [record()]), log.append("b", -1, [large])]);
    const later = [await log.append("a", -1, [record()]), await log.append("b", -1, [record()])];
    console.log(JSON.stringify({
      failed: failed.map(({ reason }) => [reason.code, reason.message]),
      conflicts: later.map(({ conflict }) => conflict),
    }));`,
    "-f 400",
  );
  const { stdout, stderr } = await ended;
  expect(stderr).toBe("");
  const failure = ["Unavailable", expect.stringMatching(/could not be written: disk I\/O error.*free space/)];
  expect(JSON.parse(stdout)).toEqual({ failed: [failure, failure], conflicts: [false, false] });
});

test("when the writer thread dies, its appends have an unknown outcome, and resending stores and delivers each once", async () => {
  const { ended } = onLog(`
    const following = (async () => {
      const ids = [];
      for await (const { records } of log.follow({ prefixes: ["s"], after: "start", signal: new AbortController().signal })) {
        if (ids.push(...records.map(({ id }) => id)) >= 5_000) return ids;
      }
    })();
    const all = Array.from({ length: 5_000 }, () => record());
    const send = () => all.map((one, index) => log.append("s-" + index, -1, [one]));
    await log.append("warm", -1, [record()]);
    // Replies are lost from here on, so the thread dies with commits that the host has not heard of.
    workers[0].removeAllListeners("message");
    const sent = Promise.allSettled(send());
    while (!(await log.readLast("s-4999"))) await new Promise(setImmediate);
    // A message that it cannot read crashes the thread. One that is still committing may swallow it.
    const crashing = setInterval(() => workers[0].postMessage(null), 5).unref();
    const codes = new Set((await sent).map(({ reason }) => reason.code));
    clearInterval(crashing);
    const conflicts = (await Promise.all(send())).filter(({ conflict }) => conflict).length;
    const isExact = String(await following) === String(all.map(({ id }) => id));
    console.log(JSON.stringify({ codes: [...codes], conflicts, isExact }));`);
  const { stdout, stderr } = await ended;
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual({ codes: ["UnknownOutcome"], conflicts: 0, isExact: true });
});

test("after kill -9, every acknowledged append is stored, and no append is partly stored", async () => {
  const { child, ended } = onLog(`
    await Promise.all(Array.from({ length: 16 }, async (_, writer) => {
      for (let revision = -1; ; revision += 3) {
        const three = [record(), record(), record()];
        await log.append("s-" + writer, revision, three);
        console.log(three[2].id);
      }
    }));`);
  let printed = 0;
  child.stdout.on("data", (chunk) => (printed += chunk.length));
  await until(() => printed > 20_000 || child.exitCode !== null);
  child.kill("SIGKILL");
  const { exit, stdout } = await ended;
  expect(exit).toBe("SIGKILL");
  const log = await openSqliteLog(file);
  const streams = await Promise.all(Array.from({ length: 16 }, (_, writer) => storedIds(log, `s-${writer}`)));
  await log.close();
  const stored = new Set(streams.flat());
  const acknowledged = stdout.split("\n").slice(0, -1);
  expect(acknowledged.filter((id) => !stored.has(id))).toEqual([]);
  expect(streams.filter((ids) => ids.length % 3 !== 0)).toEqual([]);
});
