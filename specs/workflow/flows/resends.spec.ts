import { systemClock } from "../../../adapters/kernel/system-clock.ts";
import { correlation } from "../../../domain/workflow/correlation/decider.ts";
import { OWNER } from "../../../services/kernel/identities.ts";
import { linkPath } from "../../../services/workflow/correlation/correlations.ts";
import { MemoryLog } from "../../doubles/memory-log.ts";
import { bareHost } from "../../support/bare-host.ts";
import { afterwards, range } from "../../support/scratch.ts";

test("an event is recorded once, however many others come before its resend", async () => {
  const host = bareHost(
    { log: new MemoryLog(), clock: systemClock, warn: () => {}, isSoleHost: true },
    { runJobs: false },
  );
  afterwards(() => host.close());
  const { correlations } = host.meshFor(OWNER);
  const path = linkPath("default", "ticket");
  const command = (one) => host.streams.execute(correlation, path, one, OWNER);
  const publish = (ids: number[]) =>
    Promise.all(ids.map((id) => correlations.publish("ticket", { id: `${id}`, type: "t" })));
  await command({ type: "Own", artifact: "ticket", owner: { job: "j", queue: "default", party: "owner" } });
  for (const batch of range(11)) {
    const ids = range(920).map((index) => batch * 920 + index);
    await publish(ids);
    // Takes the events directly, which is faster than a job with one step for each.
    await Promise.all(ids.map((id) => command({ type: "Take", job: "j", step: `${id}` })));
  }
  await publish([0, 119, 120, 10_119, 20_000, 20_000, 0]);
  expect((await host.streams.read(correlation, path)).state.pending.map(({ id }) => id)).toEqual(["20000"]);
});
