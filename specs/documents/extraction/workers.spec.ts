import { execFile, spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { createPool } from "../../../adapters/documents/extractors/pool/pool.ts";
import { packageFile } from "../../../adapters/kernel/package-files.ts";

const script = packageFile("specs", "fixtures", "misbehaving-worker.mjs");
const roomy = { workersMax: 1, memoryBytesMax: 200 * 2 ** 20, stallMsMax: 60_000, idleMsMax: 60_000 };
const folder = mkdtempSync(join(tmpdir(), "heddle-workers-"));
const pools = [];

function poolWith(options = {}, workerScript = script): any {
  pools.push(createPool(workerScript, { ...roomy, ...options }));
  return pools.at(-1);
}
afterEach(() => Promise.all(pools.splice(0).map((pool) => pool.close())));
afterAll(() => rmSync(folder, { recursive: true }));

async function until(condition: () => unknown) {
  while (!condition()) await sleep(20);
}

function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // An orphan stays a zombie in a container whose first process reaps nothing.
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

async function pidIn(file: string): Promise<number> {
  await until(() => existsSync(file) && readFileSync(file, "utf8"));
  return Number(readFileSync(file, "utf8"));
}

const hostArguments = (program: string) => [
  "--input-type=module",
  "--eval",
  `import { createPool } from "${pathToFileURL(packageFile("dist", "adapters", "documents/extractors/pool/pool.js"))}";
   const pool = createPool(${JSON.stringify(script)}, ${JSON.stringify(roomy)});
   ${program}`,
];

test.each([
  ["spins", "spin", [], { stallMsMax: 200 }, "The parser made no progress for 0.2 s."],
  ["waits for ever", "wait", [], { stallMsMax: 50 }, "The parser made no progress for 0.05 s."],
  ["crashes natively", "signal", ["SIGSEGV"], {}, "The parser crashed (SIGSEGV)."],
  ["fills the heap", "fillHeap", [], {}, "The parser needed more than 200 MiB of memory."],
  ["fills buffers", "fillBuffers", [], {}, "The parser needed more than 200 MiB of memory."],
  ["fills WebAssembly's memory", "fillWasm", [], {}, "The parser needed more than 200 MiB of memory."],
])("a task that %s fails with the cause, and the one behind it runs", async (_, task, args, options, fault) => {
  const pool = poolWith(options);
  const outcomes = await Promise.all([pool.run(task, args), pool.run("plod", [1, 0])]);
  expect(outcomes).toEqual([{ fault }, { result: 1 }]);
});

test("a task may take any time while it makes progress", async () => {
  expect(await poolWith({ stallMsMax: 400 }).run("plod", [50, 20])).toEqual({ result: 50 });
});

test("a worker that died while idle fails no task", async () => {
  const pool = poolWith();
  const { result: pid } = await pool.run("pid", []);
  process.kill(pid, "SIGKILL");
  expect(await pool.run("plod", [1, 0])).toEqual({ result: 1 });
});

test("closing does not wait for a worker that died while idle", async () => {
  const pool = poolWith();
  const { result: pid } = await pool.run("pid", []);
  process.kill(pid, "SIGKILL");
  await until(() => !isAlive(pid));
  await expect(pool.close()).resolves.toBeUndefined();
});

test("a worker that cannot start, or is told to stop, is not the task's fault", async () => {
  await expect(poolWith({}, join(folder, "missing.js")).run("pid", [])).rejects.toMatchObject({ code: "Unavailable" });
  await expect(poolWith().run("signal", ["SIGTERM"])).rejects.toMatchObject({ code: "Unavailable" });
});

test("idle workers stop, and start again for the next task", async () => {
  const pool = poolWith({ idleMsMax: 10 });
  const { result: pid } = await pool.run("pid", []);
  await until(() => !isAlive(pid));
  expect(await pool.run("plod", [1, 0])).toEqual({ result: 1 });
});

test("closing ends a busy worker, and rejects running, waiting and later tasks", async () => {
  const pool = poolWith();
  const pidFile = join(folder, "closed");
  const outcomes = Promise.allSettled([pool.run("spin", [pidFile]), pool.run("pid", [])]);
  const pid = await pidIn(pidFile);
  await pool.close();
  expect(isAlive(pid)).toBe(false);
  expect(await outcomes).toMatchObject([{ reason: { code: "Closed" } }, { reason: { code: "Closed" } }]);
  await expect(pool.run("pid", [])).rejects.toMatchObject({ code: "Closed" });
});

test("a spinning worker does not outlive a host that is killed", async () => {
  const pidFile = join(folder, "orphan");
  const host = spawn(process.execPath, hostArguments(`await pool.run("spin", [${JSON.stringify(pidFile)}]);`));
  const pid = await pidIn(pidFile);
  expect(isAlive(pid)).toBe(true);
  host.kill("SIGKILL");
  await until(() => !isAlive(pid));
});

test("a worker neither writes to the host's output nor sees its environment", async () => {
  const program = `console.log(JSON.stringify([await pool.run("chatter", []), await pool.run("secret", [])]));
    await pool.close();`;
  const env = { ...process.env, HEDDLE_SPEC_SECRET: "hush" };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, hostArguments(program), { env });
  expect({ stdout, stderr }).toEqual({ stdout: '[{"result":"done"},{"result":null}]\n', stderr: "" });
});
