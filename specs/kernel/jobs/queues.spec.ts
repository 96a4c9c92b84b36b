import { defineJob, z } from "../../../adapters/sdk/index.ts";
import { eventTypesOf, inLogFile, install } from "../../support/installation.ts";
import { gate, range, until } from "../../support/scratch.ts";

/** Opens a host whose slots are all taken until `release`, and records the order in which other jobs start. */
async function busyHost(slots: number) {
  const held = gate();
  const order: string[] = [];
  const blocker = defineJob("blocker")
    .input(z.number())
    .run(() => held.opened);
  const note = defineJob("note")
    .input(z.string())
    .run((_, text) => void order.push(text));
  const mesh = await (await install()).open({ jobs: [blocker, note], capacity: { slots, expressSlots: slots - 1 } });
  const blockers = await mesh.jobs.enqueueAll(blocker, range(slots), { partition: "busy" });
  for (const handle of blockers) await until(async () => (await handle.get()).status === "running");
  return { mesh, note, order, release: held.open };
}

test("enqueueAll enqueues no job if the concurrency key of one input cannot be computed", async () => {
  const keyed = defineJob("keyed")
    .input(z.string())
    .concurrencyKey((address) => new URL(address).host)
    .run(() => {});
  const mesh = await (await install()).open({ jobs: [keyed] });
  await expect(mesh.jobs.enqueueAll(keyed, ["https://a.example", "no address"])).rejects.toMatchObject({
    code: "ValidationFailed",
  });
  expect((await mesh.jobs.list()).items).toEqual([]);
});

test("jobs start by tier, then by priority, then by age", async () => {
  const { mesh, note, order, release } = await busyHost(1);
  const wanted = [
    ["old", {}],
    ["new", {}],
    ["low", { priority: -1 }],
    ["high", { priority: 5 }],
    ["babysitter", { queue: "babysitter", priority: -9 }],
    ["promoted", { queue: "outages" }],
  ] as const;
  for (const [text, options] of wanted) await mesh.jobs.enqueue(note, text, options);
  await mesh.queues.setTier({ name: "outages" }, "express");
  release();
  await until(() => order.length === 6);
  expect(order).toEqual(["promoted", "babysitter", "high", "old", "new", "low"]);
});

test("only a global admin can put a partition ahead of others, whatever the partition calls its queue", async () => {
  const { mesh, note, order, release } = await busyHost(1);
  for (const user of ["ana", "ben"]) await mesh.access.createUser(user);
  const ana = mesh.as("ana");
  await ana.jobs.enqueue(note, "self-styled", { partition: "ana", queue: "express" });
  await expect(ana.queues.setTier({ partition: "ana", name: "express" }, "express")).rejects.toMatchObject({
    code: "AccessDenied",
  });
  await mesh.as("ben").jobs.enqueue(note, "promoted", { partition: "ben" });
  await mesh.queues.setTier({ partition: "ben", name: "default" }, "babysitter");
  await expect(mesh.queues.setTier({ partition: "nobody", name: "default" }, "express")).rejects.toMatchObject({
    code: "NodeNotFound",
  });
  release();
  await until(() => order.length === 2);
  expect(order).toEqual(["promoted", "self-styled"]);
});

test("jobs with many priorities, enqueued in any order, start from the highest down and skip cancelled ones", async () => {
  const { mesh, note, order, release } = await busyHost(1);
  const priorities = range(101).map((index) => ((index * 37) % 101) - 50);
  const jobs = await Promise.all(priorities.map((priority) => mesh.jobs.enqueue(note, `${priority}`, { priority })));
  await jobs[1].cancel();
  await expect(mesh.jobs.enqueue(note, "odd", { priority: 0.5 })).rejects.toMatchObject({ code: "InvalidArgument" });
  release();
  await until(() => order.length === 100);
  expect(order.map(Number)).toEqual(priorities.toSpliced(1, 1).sort((a, b) => b - a));
});

test("partitions take turns, regardless of their priorities and backlogs", async () => {
  const { mesh, note, order, release } = await busyHost(1);
  await mesh.jobs.enqueueAll(
    note,
    range(20).map(() => "greedy"),
    { partition: "greedy", priority: 9 },
  );
  await mesh.jobs.enqueueAll(
    note,
    range(3).map(() => "modest"),
    { partition: "modest" },
  );
  await mesh.queues.resume({ name: "default" });
  release();
  await until(() => order.length === 23);
  expect(order.slice(0, 6)).toEqual(["greedy", "modest", "greedy", "modest", "greedy", "modest"]);
});

test("with every ordinary slot busy and 10,000 jobs waiting, an express job starts as it is enqueued", async () => {
  const { mesh, note, order, release } = await busyHost(4);
  await mesh.jobs.enqueueAll(note, range(10_000).map(String));
  const urgent = await mesh.jobs.enqueue(note, "urgent", { queue: "express" });
  expect((await eventTypesOf(mesh, urgent.path)).slice(0, 2)).toEqual(["JobEnqueued", "JobStarted"]);
  await urgent.result();
  expect(order).toEqual(["urgent"]);
  release();
});

test("a paused queue starts nothing until it is resumed, also after a restart, and can be cancelled", async () => {
  const noop = defineJob("noop").run(() => "ran");
  const heddle = await install();
  const first = await heddle.open({ jobs: [noop] });
  for (const name of ["default", "doomed"]) await first.queues.pause({ name });
  const { path } = await first.jobs.enqueue(noop);
  await first.jobs.enqueueAll(noop, [undefined, undefined], { queue: "doomed" });
  await first.close();

  const mesh = await heddle.open({ jobs: [noop] });
  expect(await (await mesh.jobs.enqueue(noop, undefined, { queue: "other" })).result()).toBe("ran");
  expect((await mesh.queues.list()).items).toEqual([
    { path: "default/_Queue/default", tier: "standard", paused: true, jobs: { queued: 1 } },
    { path: "default/_Queue/doomed", tier: "standard", paused: true, jobs: { queued: 2 } },
    { path: "default/_Queue/other", tier: "standard", paused: false, jobs: {} },
  ]);
  expect(await mesh.queues.cancel({ name: "doomed" })).toBe(2);
  await mesh.queues.resume({ name: "default" });
  expect(await mesh.jobs.at(path).result()).toBe("ran");
});

test("a parent's stream is as short for 5,000 children as for one, and the parent learns how many failed", async () => {
  const child = defineJob("child")
    .input(z.number())
    .retries({ attemptsMax: 1 })
    .run((_, n) => (n % 1_000 === 0 ? Promise.reject(new Error("no")) : n));
  const parent = defineJob("parent").run(async (job) => {
    await job.spawnAll("fan out", child, range(5_000));
    return job.awaitChildren("all");
  });
  const heddle = await install();
  const mesh = await heddle.open({ jobs: [parent, child] });
  const handle = await mesh.jobs.enqueue(parent);
  expect(await handle.result()).toEqual({ failed: 5 });
  expect(await eventTypesOf(mesh, handle.path)).toHaveLength(7);
  expect(inLogFile(heddle.store.data, "select count(*) as n from records where type = 'JobSucceeded'")).toEqual([
    { n: 4_996 },
  ]);
});
