import { OWNER } from "../../../services/kernel/identities.ts";
import { defineJob } from "../../../services/kernel/jobs/definition.ts";
import { MemoryLog } from "../../doubles/memory-log.ts";
import { Connection } from "../../simulation/connection.ts";
import { Gate } from "../../simulation/jobs.ts";
import { Machine } from "../../simulation/machine.ts";
import { World } from "../../simulation/world.ts";
import { bareHost } from "../../support/bare-host.ts";
import { range } from "../../support/scratch.ts";

const HOUR_MS = 3_600_000;

/** Runs a script on hosts with skewed clocks, in simulated time. The hosts must then become idle on their own. */
async function play(script) {
  const world = new World(1);
  const log = new MemoryLog();
  const [appends, runs, warnings] = [[], [], []];

  function start(name, { jobs, ...options } = {}) {
    const machine = new Machine(world, name);
    const connection = new (class extends Connection {
      override async append(stream, ...rest) {
        const result = await super.append(stream, ...rest);
        appends.push({ host: name, stream, atMs: world.nowMs, conflict: result.conflict });
        return result;
      }
    })(log, world, { strikes: () => false }, machine);
    const handler = (workMs) => async (job) => {
      runs.push({ host: name, path: job.path, atMs: world.nowMs, attempt: job.attempt, signal: job.signal });
      if (job.epoch === 1) await job.step("work", () => machine.pause(workMs));
    };
    const types = {
      quick: defineJob("quick").run(handler(0)),
      slow: defineJob("slow").run(handler(60_000)),
      napping: defineJob("napping").run((job) => job.waitForAny("open", [{ node: "default/gate", matches: {} }])),
      triggered: defineJob("triggered")
        .on(Gate.created(), () => undefined)
        .run(handler(0)),
      ticking: defineJob("ticking").cron("*/10 * * * *").run(handler(0)),
    };
    const warn = (what) => warnings.push(what);
    const host = bareHost(
      { log: connection, clock: machine, warn, isSoleHost: false, hostId: name },
      { types: [Gate], jobs: (jobs ?? ["quick", "slow", "napping"]).map((type) => types[type]), ...options },
    );
    const mesh = host.meshFor(OWNER);
    const enqueue = (type, id) => mesh.jobs.enqueue(types[type], undefined, { id });
    return { host, machine, enqueue, create: (id) => mesh.node(Gate, `default/${id}`).create({ marks: {} }) };
  }

  /** Starts the hosts one after another, so that the first is the oldest. */
  async function startAll(...all) {
    const hosts = [];
    for (const [place, options] of all.entries()) {
      hosts.push(start("ABCDE"[place], options));
      await world.pause(1_000);
    }
    await world.pause(10_000);
    return hosts;
  }

  const of = (category, since = 0) =>
    appends.filter(({ stream, atMs }) => stream.startsWith(`${category}-`) && atMs >= since);
  let outcome = "the script did not end";
  script({ world, startAll, runs, of }).then(
    () => (outcome = "played"),
    (error) => (outcome = error),
  );
  const isAsleep = await world.comesToRest(2 * HOUR_MS, 200_000);
  if (typeof outcome !== "string") throw outcome;
  expect({ outcome, isAsleep, warnings }).toEqual({ outcome: "played", isAsleep: true, warnings: [] });
}

const API = { runJobs: false };
const hostsOf = (items) => [...new Set(items.map(({ host }) => host))].sort();

test("hosts that can run a job type share its starts and resumes without write conflicts", () =>
  play(async ({ world, startAll, runs, of }) => {
    const [api] = await startAll(API, {}, {}, {}, { jobs: ["slow"] });
    for (const n of range(30)) await Promise.all([api.enqueue("quick", `q${n}`), api.enqueue("napping", `n${n}`)]);
    await world.pause(1_000);
    await api.create("gate");
    await world.pause(5_000);
    expect([runs.length, hostsOf(runs)]).toEqual([30, ["B", "C", "D"]]);
    expect(of("job")).toHaveLength(30 * 4 + 30 * 6);
    expect(of("job").filter(({ conflict }) => conflict)).toEqual([]);
  }));

test("a host with a free slot starts what it enqueues in the same append", () =>
  play(async ({ world, startAll, runs, of }) => {
    const [, host] = await startAll({}, {}, {});
    for (const n of range(10)) await host.enqueue("quick", `q${n}`);
    await world.pause(5_000);
    expect([hostsOf(runs), of("job").length]).toEqual([["B"], 10 * 3]);
  }));

test("other hosts take over from one that is full or died while idle, and soon stop waiting for the dead one", () =>
  play(async ({ world, startAll, runs }) => {
    const [api, full, dead, free] = await startAll(API, { capacity: { slots: 1 } }, {}, {});
    await full.enqueue("slow", "hog");
    dead.machine.kill();
    const sinceMs = world.nowMs;
    await Promise.all(range(20).map((n) => api.enqueue("quick", `q${n}`)));
    await world.pause(10_000);
    expect(runs.filter(({ host, atMs }) => host === "D" && atMs < sinceMs + 1_000)).toHaveLength(20);
    expect(free.host.membership.members.map(({ id }) => id)).toEqual(["B", "D"]);
  }));

test.each([
  { how: "is killed", graceMs: 0, withinMs: 10_000, isTold: false, end: ({ machine }) => machine.kill() },
  { how: "is stopped", graceMs: 20_000, withinMs: 1_000, isTold: true, end: ({ host }) => void host.close() },
])("the long steps of a host that $how run again within $withinMs ms after a grace of $graceMs ms", (row) =>
  play(async ({ world, startAll, runs }) => {
    const [first] = await startAll({}, {}, {});
    for (const n of range(10)) await first.enqueue("slow", `s${n}`);
    await world.pause(4_000);
    row.end(first);
    await world.pause(Math.max(0, row.graceMs - 1));
    expect(runs.map(({ host, signal }) => [host, signal.aborted])).toEqual(Array(10).fill(["A", false]));
    await world.pause(row.withinMs);
    const [left, again] = [runs.filter(({ host }) => host === "A"), runs.filter(({ host }) => host !== "A")];
    expect(new Set(again.map(({ path }) => path)).size).toBe(10);
    expect(again.map(({ attempt }) => attempt)).toEqual(Array(10).fill(1));
    expect(left.map(({ signal }) => signal.aborted)).toEqual(Array(10).fill(row.isTold));
  }),
);

test("a stopping host keeps its lease while a step finishes, and no other host runs that job again", () =>
  play(async ({ world, startAll, runs }) => {
    const [first] = await startAll({}, {}, {});
    await first.enqueue("slow", "one");
    await world.pause(45_000);
    await first.host.close();
    await world.pause(30_000);
    expect(runs.map(({ host, signal }) => [host, signal.aborted])).toEqual([["A", false]]);
  }));

test("a host that froze as its last job ended does not mistake an idle host for a dead one", () =>
  play(async ({ world, startAll, runs }) => {
    const [worker, watcher] = await startAll({}, {});
    await worker.enqueue("slow", "first");
    await world.pause(55_500);
    watcher.machine.freeze(10_000);
    await world.pause(30_000);
    await worker.enqueue("slow", "second");
    await world.pause(70_000);
    expect(runs.map(({ host, attempt }) => `${host}${attempt}`)).toEqual(["A1", "A1"]);
  }));

test("only the oldest host that has a trigger runs it, and if that host freezes it is replaced and its writes are refused", () =>
  play(async ({ world, startAll, runs, of }) => {
    const has = { jobs: ["triggered"] };
    const [without, runner] = await startAll({ jobs: [] }, has, has, has);
    const checkpoints = (since) => hostsOf(of("checkpoint", since));
    const startedMs = world.nowMs;
    await without.create("first");
    await world.pause(10_000);
    expect([runs.length, checkpoints(startedMs), hostsOf(of("queue"))]).toEqual([1, ["B"], ["B"]]);

    // It freezes with a checkpoint yet to be saved.
    await without.create("second");
    await world.pause(1_000);
    runner.machine.freeze(12_000);
    const frozenMs = world.nowMs;
    await without.create("third");
    await world.pause(10_000);
    expect(runs).toHaveLength(3);
    await world.pause(20_000);
    await without.create("fourth");
    await world.pause(10_000);
    expect([runs.length, checkpoints(frozenMs)]).toEqual([4, ["C"]]);
  }));

test("one host runs a schedule, and another takes over when it dies", () =>
  play(async ({ world, startAll, runs, of }) => {
    const has = { jobs: ["ticking"] };
    const [first, second] = await startAll(has, has);
    await world.pause(HOUR_MS / 12);
    const before = runs.length;
    await world.pause(HOUR_MS / 3);
    first.machine.kill();
    await world.pause(HOUR_MS / 3);
    expect(new Set(runs.slice(before).map(({ path }) => path)).size).toBe(4);
    expect(runs).toHaveLength(before + 4);
    expect(of("job").filter(({ conflict }) => conflict)).toEqual([]);
    await second.host.close();
  }));
