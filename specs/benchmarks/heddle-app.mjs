// The types and calls of W1 to W5, which are the same for an embedded mesh and a remote one.
import { defineJob, defineNodeType, z } from "heddle";
import { jobs, steps, updates, wake } from "./workloads.mjs";

/** The options of a host whose handlers call `hit`. */
export function appOf(hit) {
  const payload = z.object({ i: z.number() });
  const noop = defineJob("noop").input(payload).run(hit);
  const hitOne = () => {
    hit();
    return 1;
  };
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
  return { types: [defineNodeType("Counter", z.object({ count: z.number() }))], jobs: [noop, three, parked] };
}

export async function runWorkloads(variant, mesh, { types: [Counter], jobs: [noop, three, parked] }) {
  const counter = (name) => mesh.node(Counter, `default/${name}`);

  /** A query is answered only when the read models hold everything that the host has written. */
  async function drained() {
    const { items } = await mesh.jobs.list({ statuses: ["queued", "running", "parked", "failed"], limit: 1 });
    return items.length === 0;
  }

  await drained();
  await jobs({
    variant,
    enqueue: (input) => mesh.jobs.enqueue(noop, input),
    bulk: (inputs) => mesh.jobs.enqueueAll(noop, inputs),
    drained,
  });
  await steps(variant, async (i) => (await mesh.jobs.enqueue(three, { i })).result(), drained);
  await wake(variant, async () => {
    const job = await mesh.jobs.enqueue(parked);
    return { signal: () => job.signal("go"), finished: () => job.result() };
  });
  await updates({
    variant,
    create: (name) => counter(name).create({ count: 0 }),
    increment: (name) =>
      counter(name).update((content) => {
        content.count++;
      }),
    count: async (name) => (await counter(name).get()).content.count,
    before: drained,
    caughtUp: drained,
  });
}
