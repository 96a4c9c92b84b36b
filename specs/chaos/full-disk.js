// Usage: full-disk.js FOLDER tmpfs|limit
// Fills the disk under an embedded host, and exits 0 if Heddle behaves. With `tmpfs`, the folder is a small file system
// of its own, and really fills up. With `limit`, this process and its children may not write past a file's first bytes.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { closeSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { defineJob, defineNodeType, everyItem, openMesh, z } from "heddle";
import { packageFile } from "../../dist/adapters/kernel/package-files.js";

const [folder, how] = process.argv.slice(2);
const [data, ballast] = [join(folder, "data"), join(folder, "ballast")];

const limitFileSize = (bytes) => execFileSync("prlimit", [`--pid=${process.pid}`, `--fsize=${bytes}:`]);

const { fill, makeRoom } = {
  limit: { fill: () => limitFileSize(0), makeRoom: () => limitFileSize("unlimited") },
  tmpfs: {
    fill() {
      const [file, block] = [openSync(ballast, "a"), Buffer.alloc(2 ** 20)];
      assert.throws(() => {
        for (;;) writeSync(file, block);
      }, /ENOSPC/);
      closeSync(file);
    },
    makeRoom: () => rmSync(ballast),
  },
}[how];

const Note = defineNodeType("Note", z.object({ text: z.string() }));
let letStepEnd;
const stepMayEnd = new Promise((resolve) => (letStepEnd = resolve));
const waiting = defineJob("waiting").run((job) => job.step("wait", () => stepMayEnd.then(() => "done")));

const warnings = [];
const store = { data, eventStoreUrl: "", postgresUrl: "" };
const open = () => openMesh({ ...store, types: [Note], jobs: [waiting], warn: (what) => warnings.push(what) });

/** A clear error is one line long and mentions free space. */
const CLEAR = /^.*free space.*\n?$/;
const isClear = (error) => assert.match(error.message, CLEAR) ?? assert.equal(error.code, "Unavailable") ?? true;

async function assertCommandFailsClearly(...args) {
  const env = { ...process.env, HEDDLE_EVENTSTORE_URL: "", HEDDLE_POSTGRES_URL: "" };
  const command = [packageFile("dist/bundle/cli/main.js"), "--data", data, ...args];
  await assert.rejects(promisify(execFile)(process.execPath, command, { env }), { code: 1, stderr: CLEAR });
}

const acknowledged = [];
let tries = 0;
async function write(mesh) {
  const path = `default/notes/${`${tries++}`.padStart(6, "0")}`;
  await mesh.node(Note, path).create({ text: crypto.randomUUID().repeat(20) });
  acknowledged.push(path);
}

async function assertHasJustTheAcknowledged(mesh) {
  const found = [];
  for await (const { path } of everyItem((after) => mesh.query("nodeType:Note", { after }))) found.push(path);
  assert.deepEqual(found.sort(), acknowledged);
}

// The disk fills under a running host, whose read models are behind.
let mesh = await open();
await write(mesh);
await assertHasJustTheAcknowledged(mesh);
const job = await mesh.jobs.enqueue(waiting);
await Promise.all(Array.from({ length: 300 }, () => write(mesh)));
fill();
await assert.rejects(async () => {
  for (;;) await write(mesh);
}, isClear);
await assert.rejects(mesh.query("nodeType:Note"), isClear);
fill();
await assertCommandFailsClearly("node", "patch", acknowledged[0], JSON.stringify({ text: "x".repeat(100_000) }));
assert.ok(await mesh.node(acknowledged.at(-1)).get());
letStepEnd();
while (!warnings.some((what) => what.includes(job.path))) await sleep(10);

// The same host continues once there is space.
makeRoom();
await write(mesh);
assert.equal(await job.result(), "done");
await assertHasJustTheAcknowledged(mesh);

// A host stops on a full disk, and another cannot start on it.
fill();
await mesh.close();
fill();
await assertCommandFailsClearly("query", "nodeType:Note");

makeRoom();
mesh = await open();
await write(mesh);
await assertHasJustTheAcknowledged(mesh);
assert.equal((await mesh.audit.verify()).ok, true);
await mesh.close();
