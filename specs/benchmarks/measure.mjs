// Takes measurements, with warm-up, sizing and repeats, and watches for other load on the machine.
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

export const envNumber = (name, fallback) => Number(process.env[name] ?? fallback);

const RUNS = envNumber("RUNS", 3);
const RETRIES = envNumber("RETRIES", 5);
const RUN_SECONDS = envNumber("RUN_SECONDS", 4.5);
const WARM_UP_SECONDS = RUN_SECONDS / 3;
const OPERATIONS_MAX = 1e6;
const SAMPLES_MAX = 1_000;
/** A run is repeated if other processes took more than this share of all cores. */
const QUIET_SHARE = 0.05;
const QUIET_WAIT_MS = 10_000;
const TICK_MS = 10;
const KERNEL_THREADS_PID = "2";

const now = () => performance.now();
const median = (values) => quantile(values, 0.5);
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
const round = (value, digits = 0) => Number(value.toFixed(digits));
const isChosen = (workload) => process.env.WORKLOADS.split(",").includes(workload);

/** CPU ticks used so far by user processes outside the benchmark's process tree. */
function otherTicks() {
  const processes = new Map();
  for (const pid of readdirSync("/proc").filter(Number)) {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").pop().split(" ");
      processes.set(pid, { parent: fields[1], ticks: fields.slice(11, 15).reduce((sum, ticks) => sum + +ticks, 0) });
    } catch {} // It has just exited.
  }
  const isOurs = (pid) =>
    [process.env.BENCH_PID, KERNEL_THREADS_PID].includes(pid) ||
    (processes.has(pid) && isOurs(processes.get(pid).parent));
  return [...processes].reduce((sum, [pid, { ticks }]) => sum + (isOurs(pid) ? 0 : ticks), 0);
}

async function watched(run) {
  const [ticks, start] = [otherTicks(), now()];
  const result = await run();
  const otherMs = Math.max(0, otherTicks() - ticks) * TICK_MS;
  return { ...result, otherShare: otherMs / (now() - start) / availableParallelism() };
}

async function quiet() {
  const deadline = now() + QUIET_WAIT_MS;
  while (now() < deadline && (await watched(() => sleep(250))).otherShare > 2 * QUIET_SHARE);
}

/** Does RUNS runs, and up to RETRIES more to replace those that were disturbed or wrongly sized. Prints one line. */
async function report(workload, variant, run, figuresOf) {
  const all = [];
  const isGood = ({ otherShare, isMissized }) => otherShare <= QUIET_SHARE && !isMissized;
  while (all.length < RUNS + RETRIES && all.filter(isGood).length < RUNS) {
    if (RETRIES > 0) await quiet();
    all.push(await watched(run));
  }
  const kept = all.toSorted((a, b) => isGood(b) - isGood(a) || a.otherShare - b.otherShare).slice(0, RUNS);
  const line = {
    peer: process.argv[2],
    workload,
    variant,
    ...figuresOf(kept),
    n: kept.map(({ n }) => n),
    otherCpuPct: round(100 * Math.max(...kept.map(({ otherShare }) => otherShare))),
    discarded: all.length - RUNS,
    load1: round(loadavg()[0], 1),
    node: process.versions.node,
  };
  console.log(JSON.stringify(line));
}

async function timed(n, run, { before, after }) {
  await before?.(n);
  const start = now();
  await run(n);
  const seconds = (now() - start) / 1000;
  await after?.(n);
  return { n, seconds, rate: n / seconds };
}

function ratesOf(runs) {
  const rates = runs.map(({ rate }) => round(rate, rate < 100 ? 2 : 0));
  return { perSec: median(rates), runs: rates, seconds: runs.map(({ seconds }) => round(seconds, 1)) };
}

/** `run(n)` does n operations, a multiple of `unit`. The hooks `before(n)` and `after(n)` are not timed. */
export async function throughput(workload, variant, run, { unit = 128, ...hooks } = {}) {
  if (!isChosen(workload)) return;
  const sizeFor = ({ rate }, seconds) => Math.min(OPERATIONS_MAX, Math.ceil((rate * seconds) / unit) * unit);
  let warm = await timed(unit, run, hooks);
  for (let tries = 0; tries < 6 && warm.seconds < WARM_UP_SECONDS; tries++) {
    warm = await timed(sizeFor(warm, (WARM_UP_SECONDS * 4) / 3), run, hooks);
  }
  let n = sizeFor(warm, RUN_SECONDS);
  const sizedRun = async () => {
    const result = await timed(n, run, hooks);
    const isMissized = result.seconds < (RUN_SECONDS * 2) / 3 || result.seconds > (RUN_SECONDS * 16) / 9;
    if (isMissized) n = sizeFor(result, RUN_SECONDS);
    return { ...result, isMissized };
  };
  await report(workload, variant, sizedRun, ratesOf);
}

/** Like `throughput`, for work whose size is given. */
export const fixedThroughput = (workload, variant, n, run, hooks) =>
  report(workload, variant, () => timed(n, run, hooks), ratesOf);

/** `sample()` gives one latency in milliseconds. */
export async function latency(workload, variant, sample) {
  if (!isChosen(workload)) return;
  const run = async (seconds) => {
    const ms = [];
    for (const end = now() + seconds * 1000; now() < end && ms.length < SAMPLES_MAX; ) ms.push(await sample());
    return { n: ms.length, p50: round(median(ms), 2), p99: round(quantile(ms, 0.99), 2) };
  };
  const quantilesOf = (runs) => ({
    p50Ms: median(runs.map(({ p50 }) => p50)),
    p99Ms: median(runs.map(({ p99 }) => p99)),
    runs: runs.map(({ p50, p99 }) => [p50, p99]),
  });
  await run(WARM_UP_SECONDS);
  await report(workload, variant, () => run(RUN_SECONDS), quantilesOf);
}
