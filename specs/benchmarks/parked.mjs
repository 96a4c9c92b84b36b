// Measures what 100,000 parked jobs cost a host: idle CPU time, the rate of new jobs, and the time to restart.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { defineJob, openMesh, z } from "heddle";
import pLimit from "p-limit";

const PARKED = Number(process.env.PARKED ?? 100_000);
const JOBS_PER_RUN = 30_000;
const DAY_MS = 86_400_000;

const range = (count) => Array.from({ length: count }, (_, index) => index);
const noop = defineJob("noop")
  .input(z.number())
  .run(() => {});
const waiter = defineJob("waiter")
  .input(z.number())
  .run((job, n) =>
    job.waitForAny("go", [{ signal: "go" }, { node: `default/gates/${n}`, matches: {} }], { timeoutMs: DAY_MS }),
  );

const scratch = mkdtempSync(join(tmpdir(), "heddle-parked-"));
const open = (name) => openMesh({ data: join(scratch, name), jobs: [noop, waiter] });
const has = async (mesh, jobType) =>
  (await mesh.jobs.list({ statuses: ["queued", "running"], jobType, limit: 1 })).items.length > 0;

async function rate(mesh) {
  const start = performance.now();
  const handles = await pLimit(64).map(range(JOBS_PER_RUN), (n) => mesh.jobs.enqueue(noop, n));
  await Promise.all(handles.slice(-200).map((handle) => handle.result()));
  await mesh.jobs.list({ limit: 1 });
  return Math.round(JOBS_PER_RUN / ((performance.now() - start) / 1000));
}

async function medianRate(mesh) {
  await rate(mesh);
  return [await rate(mesh), await rate(mesh), await rate(mesh)].sort((a, b) => a - b)[1];
}

const empty = await open("empty");
const emptyPerSec = await medianRate(empty);
await empty.close();

const full = await open("full");
await full.jobs.enqueueAll(waiter, range(PARKED));
while (await has(full, "waiter")) await sleep(1_000);
await sleep(10_000); // Lets checkpoints and garbage collection finish.
const before = process.cpuUsage();
await sleep(10_000);
const { user, system } = process.cpuUsage(before);
const parkedPerSec = await medianRate(full);
await full.close();

const start = performance.now();
const reopened = await open("full");
await (await reopened.jobs.enqueue(noop, 0)).result();
const restartMs = Math.round(performance.now() - start);
await reopened.close();
rmSync(scratch, { recursive: true });

const idleCorePct = Number(((user + system) / 1e5).toFixed(2));
console.log(JSON.stringify({ parked: PARKED, idleCorePct, emptyPerSec, parkedPerSec, restartMs }));
