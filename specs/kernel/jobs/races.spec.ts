import { ManualClock } from "../../../adapters/kernel/manual-clock.ts";
import { OWNER } from "../../../services/kernel/identities.ts";
import { defineJob } from "../../../services/kernel/jobs/definition.ts";
import { MemoryLog } from "../../doubles/memory-log.ts";
import { bareHost } from "../../support/bare-host.ts";
import { afterwards, gate, until } from "../../support/scratch.ts";

const child = defineJob("child").run((job) => job.waitForAny("go", [{ signal: "go" }]));
const parent = defineJob("parent").run(async (job) =>
  (await job.spawn("child", child, undefined, { id: "child" })).result(),
);
const quick = defineJob("quick").run(() => "done");

function open(log, clock = new ManualClock()) {
  const host = bareHost({ log, clock, warn: console.error, isSoleHost: true }, { jobs: [parent, child, quick] });
  afterwards(() => host.close());
  const { jobs } = host.meshFor(OWNER);
  return { host, jobs, spawned: jobs.at("default/_Job/child") };
}

const becomes = (handle, status) => until(async () => (await handle.get().catch(() => ({}))).status === status);

test("a job still starts if the clock is set back just as it falls due", async () => {
  let setBackMs = 0;
  class FickleClock extends ManualClock {
    override now = () => super.now() - setBackMs;
    override after = (delayMs, callback) =>
      super.after(delayMs, () => {
        callback();
        if (delayMs === 1_000) setBackMs = 500;
      });
  }
  const clock = new FickleClock();
  const { host, jobs } = open(new MemoryLog(), clock);
  const handle = await jobs.enqueue(quick, undefined, { delayMs: 1_000 });
  await host.dispatcher.caughtUp();
  await clock.advance(1_000);
  expect((await handle.get()).status).toBe("queued");
  await clock.advance(500);
  expect((await handle.get()).status).toBe("succeeded");
});

test("a child that is enqueued after its parent's cancellation is cancelled too", async () => {
  const [sent, landing] = [gate(), gate()];
  class SlowLog extends MemoryLog {
    override async append(stream, ...rest) {
      if (stream.endsWith("/child")) {
        sent.open();
        await landing.opened;
      }
      return super.append(stream, ...rest);
    }
  }
  const { jobs, spawned } = open(new SlowLog());
  const handle = await jobs.enqueue(parent);
  await sent.opened;
  await handle.cancel();
  landing.open();
  await becomes(spawned, "cancelled");
});

test("a restart does not cancel again a child that was retried after its parent's cancellation", async () => {
  const log = new MemoryLog();
  const first = open(log);
  const handle = await first.jobs.enqueue(parent);
  await becomes(first.spawned, "parked");
  await handle.cancel();
  await becomes(first.spawned, "cancelled");
  await first.spawned.retry();
  await first.host.close();

  const { jobs, spawned } = open(log);
  await (await jobs.enqueue(quick)).result();
  await spawned.signal("go", 7);
  expect(await spawned.result()).toEqual({ index: 0, value: 7 });
});
