import { spawnSync } from "node:child_process";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import { NO_STREAM } from "../../services/kernel/ports/event-log.ts";
import { MemoryLog } from "../doubles/memory-log.ts";
import { FENCED, FINISHED, KEPT, ONCE, TRIGGERED, WOKEN } from "./checker.ts";
import { FAULTS } from "./faults.ts";
import { simulate } from "./simulate.ts";

test("200 seeds keep every invariant, and together they inject every fault", () => {
  const command = [packageFile("specs/simulation/main.mjs"), "--seeds", "200"];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  expect({ status, stdout, stderr }).toEqual({
    status: 0,
    stdout: expect.stringContaining("200 of 200 seeds passed."),
    stderr: "",
  });
  for (const fault of FAULTS) expect(stdout).toContain(` ${fault}\n`);
});

test("the same seed gives the same schedule, and a different seed gives a different one", async () => {
  let before;
  for (const seed of [1, 2, 3, 4, 5]) {
    const { schedule } = await simulate(seed);
    expect((await simulate(seed)).schedule).toEqual(schedule);
    expect(schedule).not.toEqual(before);
    before = schedule;
  }
});

class IgnoresRevisions extends MemoryLog {
  override append(stream, _expectedRevision, records) {
    return super.append(stream, this.store.streams.get(stream)?.records.at(-1).revision ?? NO_STREAM, records);
  }
}

class DropsSignals extends MemoryLog {
  override async append(stream, expectedRevision, records) {
    if (records.some(({ type }) => type === "JobSignalled")) return { conflict: false, position: 1n };
    return super.append(stream, expectedRevision, records);
  }
}

const hiding = (hidden: string) =>
  class extends MemoryLog {
    override async *follow(options) {
      for await (const { records, caughtUp } of super.follow(options)) {
        yield { records: records.filter(({ type }) => type !== hidden), caughtUp };
      }
    }
  };

test.each([
  { flaw: "ignores expected revisions", Log: IgnoresRevisions, broken: [FENCED, ONCE] },
  { flaw: "acknowledges signals that it drops", Log: DropsSignals, broken: [KEPT] },
  { flaw: "hides JobParked from followers", Log: hiding("JobParked"), broken: [WOKEN] },
  { flaw: "hides JobEnqueued from followers", Log: hiding("JobEnqueued"), broken: [FINISHED] },
  { flaw: "hides NodePatched from followers", Log: hiding("NodePatched"), broken: [TRIGGERED] },
])("the checker fails when the log $flaw", async ({ Log, broken }) => {
  const unseen = new Set(broken);
  for (let seed = 1; seed <= 30 && unseen.size > 0; seed++) {
    for (const { invariant } of (await simulate(seed, new Log())).violations) unseen.delete(invariant);
  }
  expect([...unseen]).toEqual([]);
});
