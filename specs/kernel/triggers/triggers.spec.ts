import { defineJob, defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { schedule } from "../../../domain/kernel/trigger/schedule.ts";
import { nextFiringMs } from "../../../services/kernel/triggers/cron.ts";
import { NOW_MS, specOf } from "../../support/given.ts";
import { install, LOGS } from "../../support/installation.ts";
import { until } from "../../support/scratch.ts";

const Claim = defineNodeType("Claim", z.object({ status: z.string(), note: z.string().default("") }));
const reported = Claim.changed(({ status }) => status === "reported");

function recording(name, trigger, options?) {
  const seen = [];
  const job = defineJob(name)
    .input(z.string())
    .on(trigger, ({ id, content }) => `${id} ${content.note}`.trim(), options)
    .run((context, input) => void seen.push(`${input} as ${context.origin.actor}`));
  return { job, seen };
}

describe.each(LOGS)("a trigger on %s", (log) => {
  test("fires once for each change to true, as the node's creator, across restarts and hosts", async () => {
    const heddle = await install({ log, database: "unused" });
    const { job, seen } = recording("settle", reported);
    const first = await heddle.open({ jobs: [job] });
    if (log === "EventStoreDB") await heddle.openAnother({ jobs: [job] });
    await first.access.createUser("ana");
    await first.access.grant("default", "ana", "Editor");
    await first.as("ana").node(Claim, "default/1").create({ status: "draft" });
    const set = (mesh, status, note) => mesh.node(Claim, "default/1").update(() => ({ status, note }));
    await Promise.all([set(first, "reported", "a"), set(first, "reported", "b"), set(first, "closed", "c")]);
    await until(() => seen.length === 1);
    await first.close();

    const second = await heddle.open({ jobs: [job] });
    await set(second, "reported", "d");
    await until(() => seen.length === 2);
    expect(seen).toEqual(["1 a as ana", "1 d as ana"]);
    expect(heddle.warnings).toEqual([]);
  });
});

test("a new trigger skips history, unless it asks for a backfill", async () => {
  const heddle = await install({ database: "unused" });
  const before = await heddle.open();
  await before.node(Claim, "default/old").create({ status: "reported" });
  await before.close();
  const [fresh, backfilled] = [recording("fresh", reported), recording("all", reported, { backfill: true })];
  const mesh = await heddle.open({ jobs: [fresh.job, backfilled.job] });
  await mesh.node(Claim, "default/new").create({ status: "reported" });
  await until(() => fresh.seen.length > 0 && backfilled.seen.length === 2);
  expect(fresh.seen).toEqual(["new as owner"]);
});

test("created and deleted fire, but neither a move nor a rebuild fires anything", async () => {
  const all = [recording("c", Claim.created()), recording("r", reported), recording("d", Claim.deleted())];
  const mesh = await (await install()).open({ jobs: all.map(({ job }) => job) });
  await mesh.node(Claim, "default/a").create({ status: "reported" });
  await mesh.node(Claim, "default/a").moveTo("default/b");
  await mesh.node(Claim, "default/b").delete();
  await mesh.rebuild();
  await mesh.node(Claim, "default/b").create({ status: "reported", note: "again" });
  await until(() => all.flatMap(({ seen }) => seen).length >= 5);
  const created = ["a as owner", "b again as owner"];
  expect(all.map(({ seen }) => seen.sort())).toEqual([created, created, ["b as owner"]]);
});

test("an invalid input is reported on its node, and blocks no other node", async () => {
  const seen = [];
  const job = defineJob("strict")
    .input(z.string().min(1))
    .on(reported, ({ content }) => content.note)
    .run((_, note) => void seen.push(note));
  const mesh = await (await install({ database: "unused" })).open({ jobs: [job] });
  await mesh.node(Claim, "default/bad").create({ status: "reported" });
  await mesh.node(Claim, "default/good").create({ status: "reported", note: "fine" });
  const work = await until(async () => seen.length > 0 && (await mesh.node("default/bad").get()).work);
  expect(work.strict).toMatchObject({ status: "Failed", failure: { code: "ValidationFailed" } });
});

describe("a schedule", () => {
  test("follows its time zone across a change to summer time", () => {
    const next = (after) =>
      new Date(nextFiringMs({ expression: "0 9 * * *", timeZone: "Europe/Zurich" }, Date.parse(after))).toISOString();
    expect([next("2027-03-26T12:00Z"), next("2027-03-27T12:00Z")]).toEqual([
      "2027-03-27T08:00:00.000Z",
      "2027-03-28T07:00:00.000Z",
    ]);
  });

  test("is refused at its declaration if it is not valid, or never fires", () => {
    expect(() => defineJob("j").cron("every day")).toThrow(/is not a valid schedule/);
    expect(() => defineJob("j").cron("0 9 * * *", { timeZone: "Mars/Olympus" })).toThrow(/is not a valid schedule/);
    expect(() => defineJob("j").cron("0 9 30 2 *")).toThrow(/never fires/);
  });

  test("fires once, late, for all the firings that it missed", () => {
    const given = specOf(schedule, "Admin/_Schedule/s");
    const registered = { type: "ScheduleRegistered", timetable: {}, throughMs: 0 };
    const fired = given(registered).when({ type: "Fire", dueMs: 1_000, job: "j" });
    expect(fired).toEqual([{ type: "ScheduleFired", dueMs: 1_000, job: "j", throughMs: NOW_MS }]);
    expect(given(registered, ...fired).when({ type: "Fire", dueMs: 2_000, job: "k" })).toEqual([]);
  });

  test("fires once however many hosts have it, and catches up after downtime", async () => {
    const heddle = await install({ log: "EventStoreDB", database: "unused" });
    const dueTimes = [];
    const tick = defineJob("tick")
      .cron("* * * * * *")
      .run((job) => void dueTimes.push(Date.parse(/_Job\/_(.*Z)/.exec(job.path)[1])));
    const hosts = [await heddle.open({ jobs: [tick] }), await heddle.openAnother({ jobs: [tick] })];
    await until(() => dueTimes.length >= 2);
    await Promise.all(hosts.map((host) => host.close()));
    const downMs = Date.now();
    await until(() => Date.now() > downMs + 3_000);
    const upMs = Date.now();
    await heddle.open({ jobs: [tick] });
    await until(() => dueTimes.some((dueMs) => dueMs > upMs));
    expect(new Set(dueTimes).size).toBe(dueTimes.length);
    expect(dueTimes.filter((dueMs) => dueMs > downMs && dueMs <= upMs).length).toBeLessThanOrEqual(1);
    expect(dueTimes.some((dueMs) => dueMs > downMs - 1_000 && dueMs <= downMs + 1_000)).toBe(true);
  });
});

test("an input for which the concurrency key throws is reported on its node", async () => {
  const job = defineJob("keyed")
    .input(z.string())
    .concurrencyKey((note) => new URL(note).host)
    .on(reported, ({ content }) => content.note)
    .run(() => {});
  const mesh = await (await install({ database: "unused" })).open({ jobs: [job] });
  await mesh.node(Claim, "default/bad").create({ status: "reported" });
  const work = await until(async () => (await mesh.node("default/bad").get()).work);
  expect(work.keyed).toMatchObject({ status: "Failed", failure: { code: "ValidationFailed" } });
});

test("no caller can take the id of a job that a trigger will enqueue", async () => {
  const paths = [];
  const job = defineJob("settle")
    .on(reported, () => undefined)
    .run(({ path }) => void paths.push(path));
  const mesh = await (await install({ database: "unused" })).open({ jobs: [job] });
  await mesh.node(Claim, "default/1").create({ status: "reported" });
  const id = (await until(() => paths[0])).split("/").at(-1);
  const refusal = { code: "InvalidArgument" };
  await expect(mesh.jobs.enqueue(job, undefined, { id })).rejects.toMatchObject(refusal);
  await expect(mesh.jobs.enqueueNamed("settle", undefined, { id })).rejects.toMatchObject(refusal);
  await expect(mesh.jobs.enqueueAll(job, [undefined], { id })).rejects.toMatchObject(refusal);
});
