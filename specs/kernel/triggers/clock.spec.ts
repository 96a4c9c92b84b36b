import { systemClock } from "../../../adapters/kernel/system-clock.ts";
import { defineJob, type Mesh } from "../../../adapters/sdk/index.ts";
import { inLogFile, install } from "../../support/installation.ts";
import { until } from "../../support/scratch.ts";

/** A wall clock that stands still until it is set. Its timers run a hundred times faster. */
function settableClock() {
  let nowMs = 0;
  return {
    now: () => nowMs,
    monotonicMs: systemClock.monotonicMs,
    after: (delayMs, callback) => systemClock.after(delayMs <= 5_000 ? delayMs / 100 : delayMs, callback),
    set(to: string) {
      nowMs = Date.parse(to);
    },
  };
}

async function daily() {
  const heddle = await install({ database: "unused" });
  const clock = settableClock();
  const days: string[] = [];
  const job = defineJob("pay")
    .cron("0 9 * * *")
    .run(({ path }) => void days.push(/_Job\/_(.{10})/.exec(path)[1]));
  let mesh: Mesh;
  async function throughMs() {
    // A query would find the schedule too, at the cost of opening a database at each start.
    const [found] = inLogFile(heddle.store.data, "select stream from records where stream like 'schedule-%'");
    const path = found && decodeURIComponent(found.stream.replace("schedule-", ""));
    return path && (await mesh.node(path).get()).content.throughMs;
  }
  const hasComeToNow = () => until(async () => (await throughMs()) === clock.now());
  return {
    days,
    warnings: heddle.warnings,
    /** Sets the clock while no host is up. */
    async restartAt(to: string) {
      await mesh?.close();
      clock.set(to);
      mesh = await heddle.open({ jobs: [job], clock });
      await hasComeToNow();
    },
    async setTo(to: string) {
      clock.set(to);
      await hasComeToNow();
    },
  };
}

test.each(["setTo", "restartAt"])("a schedule recovers from a clock that ran ahead, by %s", async (how) => {
  const schedule = await daily();
  await schedule.restartAt("2027-03-01T08:00Z");
  // Running ahead fires the second of March early, and it must not fire again.
  for (const time of [
    "2027-03-01T09:00Z",
    "2028-03-01T12:00Z",
    "2027-03-01T12:00Z",
    "2027-03-02T09:00Z",
    "2027-03-03T09:00Z",
  ]) {
    await schedule[how](time);
  }
  await until(() => schedule.days.includes("2027-03-03"));
  expect(schedule.days).toEqual(["2027-03-01", "2027-03-02", "2027-03-03"]);
  expect(schedule.warnings).toEqual([expect.stringContaining("ahead of the clock")]);
});

test("a schedule that was registered while the clock ran ahead still catches up after later downtime", async () => {
  const { days, restartAt } = await daily();
  for (const time of ["2037-01-01T00:00Z", "2027-03-01T08:00Z", "2027-03-04T08:00Z"]) await restartAt(time);
  expect(await until(() => days.length > 0 && days)).toEqual(["2027-03-01"]);
});

test("a clock that was behind for a while causes no firing when it is corrected", async () => {
  const { days, restartAt, setTo } = await daily();
  for (const time of ["2027-03-01T10:00Z", "2001-01-01T00:00Z"]) await restartAt(time);
  await setTo("2027-03-02T09:00Z");
  expect(await until(() => days.length > 0 && days)).toEqual(["2027-03-02"]);
});
