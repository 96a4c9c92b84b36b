// One host process, which runs the built package. Clients reach it over HTTP, and the test controls it over IPC.
import { EventEmitter, once } from "node:events";
import { register } from "node:module";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

const { options, without, heapMegabytesMax, skewMs: firstSkewMs } = JSON.parse(process.argv[2]);
if (without) register("./sabotage.js", import.meta.url, { data: without });
if (heapMegabytesMax) register("./small-caches.js", import.meta.url);

// Skews the global clock, so that libraries see the wrong time too.
let skewMs = firstSkewMs;
const trueNow = Date.now;
Date.now = () => trueNow() + skewMs;
globalThis.Date = new Proxy(Date, { construct: (Base, given) => new Base(...(given.length ? given : [Date.now()])) });

const { openMesh } = await import("heddle");
const { jobs, probeJob, STEP_AFTER_STOP_MS, Tally, Ticket, triggered } = await import("./app.js");

const releases = new EventEmitter();
// A probe's step ends well within the grace period of a stop, so a stop must not cause it to run again.
const isStopping = new Promise((resolve) => process.once("SIGTERM", resolve)).then(() => sleep(STEP_AFTER_STOP_MS));
const probe = probeJob(({ path }) => {
  process.send({ holds: path });
  return Promise.race([once(releases, path), isStopping]);
});

process.on("disconnect", () => process.exit(1));
const mesh = await openMesh({ ...options, types: [Tally, Ticket], jobs: [...Object.values(jobs), triggered, probe] });
if (without && !globalThis.isSabotaged) throw new Error(`sabotage.js no longer finds ${without} in the build.`);
process.on("SIGTERM", () => mesh.close().then(() => process.exit(0)));

const requests = {
  serve: async () => (await mesh.serve({ port: 0 })).url,
  token: async () => (await mesh.tokens.create()).token,
  project: async () => void (await mesh.jobs.list({ limit: 1 })),
  skew(byMs) {
    skewMs = byMs;
  },
  release: (path) => releases.emit(path),
  /** Writes to one job are serialised, so once the signal returns, the step's result has been stored or refused. */
  async releaseAndWait(path) {
    releases.emit(path);
    await nextTurn();
    await Promise.allSettled([mesh.jobs.at(path).signal("released")]);
  },
  memory() {
    globalThis.gc();
    const { user, system } = process.cpuUsage();
    return { ...process.memoryUsage(), cpuMs: (user + system) / 1_000 };
  },
};

process.on("message", async ({ id, request, given }) => process.send({ id, answer: await requests[request](given) }));
process.send({ id: "open" });
