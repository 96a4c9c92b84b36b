// This runs as a thread in every worker, so it stays responsive while a parser blocks the main thread.
import { writeSync } from "node:fs";
import { workerData } from "node:worker_threads";
import { type Budget, cells, verdicts } from "./budget.ts";

const { budget, shared, hostPid }: { budget: Budget; shared: Int32Array; hostPid: number } = workerData;
const tickMs = 100;
/** A parser that waits for ever uses no processor time, so waiting counts too, at this fraction. */
const waitingWeight = 0.1;

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function end(verdict: string): void {
  try {
    writeSync(2, `${verdict}\n`);
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}

let last = { progress: 0, cpuMs: 0 };
// Ticks are counted instead of clock time, because they stop while the machine sleeps.
let ticksWaited = 0;

setInterval(() => {
  if (process.ppid !== hostPid) process.kill(process.pid, "SIGKILL");
  if (!Atomics.load(shared, cells.busy)) return;
  if (process.memoryUsage.rss() > budget.memoryBytesMax) end(verdicts.memory);

  const progress = Atomics.load(shared, cells.progress);
  if (progress !== last.progress) {
    last = { progress, cpuMs: cpuMs() };
    ticksWaited = 0;
  }
  const stalledMs = Math.max(cpuMs() - last.cpuMs, ticksWaited++ * tickMs * waitingWeight);
  if (stalledMs > budget.stallMsMax) end(verdicts.stall);
}, tickMs);
