// W1 to W5 on an embedded mesh with default settings.
import { defineJob, defineNodeType, openMesh, z } from "heddle";
import { hit, hitOne, jobs, steps, updates, wake } from "./workloads.mjs";

const payload = z.object({ i: z.number() });
const Counter = defineNodeType("Counter", z.object({ count: z.number() }));

const noop = defineJob("noop").input(payload).run(hit);
const three = defineJob("three")
  .input(payload)
  .run(async (job) => {
    let done = 0;
    for (const name of ["a", "b", "c"]) done += await job.step(name, hitOne);
    return done;
  });
const parked = defineJob("parked").run(async (job) => {
  await job.step("arrive", hit); // In a step, since the handler resumes from the top.
  await job.waitForAny("go", [{ signal: "go" }]);
  hit();
});

const mesh = await openMesh({ data: process.env.BENCH_SCRATCH, types: [Counter], jobs: [noop, three, parked] });
const counter = (name) => mesh.node(Counter, `default/${name}`);

/** A query is answered only when the read models hold everything that this process has written. */
async function drained() {
  const { items } = await mesh.jobs.list({ statuses: ["queued", "running", "parked", "failed"], limit: 1 });
  return items.length === 0;
}

await drained();
await jobs({
  variant: "sdk",
  enqueue: (input) => mesh.jobs.enqueue(noop, input),
  bulk: (inputs) => mesh.jobs.enqueueAll(noop, inputs),
  drained,
});
await steps("sdk", async (i) => (await mesh.jobs.enqueue(three, { i })).result(), drained);
await wake("sdk", async () => {
  const job = await mesh.jobs.enqueue(parked);
  return { signal: () => job.signal("go"), finished: () => job.result() };
});
await updates({
  variant: "sdk",
  create: (name) => counter(name).create({ count: 0 }),
  increment: (name) =>
    counter(name).update((content) => {
      content.count++;
    }),
  count: async (name) => (await counter(name).get()).content.count,
  before: drained,
  caughtUp: drained,
});
await mesh.close();
