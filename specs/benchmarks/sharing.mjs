// What it costs three hosts on the EventStoreDB double to share jobs that a fourth enqueues. See docs/performance.md.
import { register } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";

register("../simulation/typescript-hooks.mjs", import.meta.url);
const { openEventStoreLog } = await import("../../adapters/kernel/eventstoredb/eventstore-log.ts");
const { systemClock: clock } = await import("../../adapters/kernel/system-clock.ts");
const { OWNER } = await import("../../services/kernel/identities.ts");
const { defineJob } = await import("../../services/kernel/jobs/definition.ts");
const { bareHost } = await import("../support/bare-host.ts");
const { startEventStore } = await import("../support/logs.ts");

const JOBS = 300;
const LOADS = {
  steady: { gapMs: 20, workMs: 0, slots: 128 },
  burst: { gapMs: 0, workMs: 0, slots: 128 },
  overloaded: { gapMs: 0, workMs: 100, slots: 2 },
};

const server = await startEventStore();
for (const [load, { gapMs, workMs, slots }] of Object.entries(LOADS)) {
  const namespace = server.freshNamespace();
  const tally = { conflicts: 0, reads: 0, ran: [0, 0, 0] };
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  async function open(place) {
    const log = await openEventStoreLog({ url: server.url, namespace });
    const [append, read] = [log.append.bind(log), log.read.bind(log)];
    log.append = async (stream, ...rest) => {
      const result = await append(stream, ...rest);
      if (result.conflict && stream.startsWith("job-")) tally.conflicts++;
      return result;
    };
    log.read = (stream, ...rest) => {
      if (stream.startsWith("job-")) tally.reads++;
      return read(stream, ...rest);
    };
    const job = defineJob("work").run(async () => {
      await sleep(workMs);
      tally.ran[place]++;
      if (tally.ran.reduce((a, b) => a + b) === JOBS) finish();
    });
    const options = { jobs: [job], runJobs: place < 3, capacity: { slots } };
    return { log, job, host: bareHost({ log, clock, warn: console.error, isSoleHost: false }, options) };
  }
  const all = await Promise.all([0, 1, 2, 3].map(open));
  await Promise.all(all.map(({ host }) => host.processes.registered));
  await sleep(1_000);
  const { jobs } = all[3].host.meshFor(OWNER);
  const enqueued = [];
  const before = process.cpuUsage();
  for (let left = JOBS; left > 0; left--) {
    enqueued.push(jobs.enqueue(all[3].job));
    if (gapMs > 0) await sleep(gapMs);
  }
  await Promise.all([...enqueued, finished]);
  for (const { host, log } of all) await host.close().then(() => log.close());
  const { user, system } = process.cpuUsage(before);
  const perJob = (count) => Number((count / JOBS).toFixed(2));
  const { conflicts, reads, ran } = tally;
  const cpuMs = perJob((user + system) / 1_000);
  console.log(JSON.stringify({ load, perJob: { conflicts: perJob(conflicts), reads: perJob(reads), cpuMs }, ran }));
}
await server.stop();
