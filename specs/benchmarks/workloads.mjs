// W1 to W5, the same for every system. A system's own file supplies only the calls into its API.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { latency, throughput } from "./measure.mjs";

export { envNumber } from "./measure.mjs";
export const pgUrl = `postgres://postgres@127.0.0.1:${process.env.PG_PORT}/postgres`;

const CALLERS = 64;
const BULK_CALLERS = 4;
const BULK_JOBS = 1_000;

export async function until(check, everyMs = 5) {
  for (const end = performance.now() + 60_000; performance.now() < end; await sleep(everyMs)) {
    if (await check()) return;
  }
  throw new Error(`Not true after 60 s: ${check}`);
}

async function spread(n, call, callers = CALLERS) {
  let next = 0;
  const caller = async () => {
    while (next < n) await call(next++);
  };
  await Promise.all(Array.from({ length: callers }, caller));
}

/** The time on a clock that all processes share. */
export const nowMs = () => Number(process.hrtime.bigint()) / 1e6;

let onHit;

/** Handlers call this. */
export const hit = () => onHit?.(nowMs());

/** For a handler that ran in another process. */
export const hitAt = (ms) => onHit?.(ms);

/** The work of a step. */
export function hitOne() {
  hit();
  return 1;
}

/** Resolves with the time of the nth hit from now. */
function hits(n) {
  let missing = n;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${missing} handler calls missing after 90 s`)), 90_000);
    onHit = (ms) => {
      if (--missing > 0) return;
      clearTimeout(timer);
      resolve(ms);
    };
  });
}

async function msUntilHit(call) {
  const [next, start] = [hits(1), nowMs()];
  const [at] = await Promise.all([next, call()]);
  return at - start;
}

/** `enqueue(payload)` and `bulk(payloads)` resolve when durable. `drained()` is true once every job has completed. */
export async function jobs({ variant, enqueue, bulk, drained, idle = drained, before, skipW3 }) {
  const toTheEnd = (produce) => async (n) => {
    await Promise.all([hits(n), produce(n)]);
    await until(drained);
  };
  const singly = (n) => spread(n, (i) => enqueue({ i }));
  const batch = (number) => bulk(Array.from({ length: BULK_JOBS }, (_, i) => ({ i: number * BULK_JOBS + i })));
  const inBulk = (n) => spread(n / BULK_JOBS, batch, BULK_CALLERS);
  const alone = async () => {
    await sleep(5 + Math.random() * 10);
    const ms = await msUntilHit(() => enqueue({ i: 0 }));
    await until(idle, 2);
    return ms;
  };
  await throughput("W1", variant, toTheEnd(singly), { before });
  await before?.();
  if (!skipW3) await latency("W3", variant, alone);
  if (bulk) await throughput("W1b", variant, toTheEnd(inBulk), { before, unit: BULK_JOBS });
}

/** `workflow(i)` runs three steps of `hitOne`, and resolves with their sum. The measured time includes `caughtUp()`. */
export const steps = (variant, workflow, caughtUp) =>
  throughput("W2", variant, async (n) => {
    await Promise.all([hits(3 * n), spread(n, async (i) => assert.equal(await workflow(i), 3))]);
    await caughtUp?.();
  });

/** `park()` starts a workflow that calls `hit` just before it waits, and again when it resumes. */
export const wake = (variant, park) =>
  latency("W4", variant, async () => {
    const [, { signal, finished }] = await Promise.all([hits(1), park()]);
    await sleep(20 + Math.random() * 10);
    const ms = await msUntilHit(signal);
    await finished();
    return ms;
  });

/** `create`, `increment` and `count` take a counter's name. `before()` is not timed, and `caughtUp()` is. */
export async function updates({ variant, create, increment, count, before, caughtUp }) {
  let generation = 0;
  for (const [workload, counters] of Object.entries({ W5: 1_000, W5hot: 1 })) {
    const name = (i) => `counter-${generation}_${i % counters}`;
    const run = async (n) => {
      await spread(n, (i) => increment(name(i)));
      await caughtUp?.();
    };
    await throughput(workload, variant, run, {
      async before() {
        generation++;
        await spread(counters, (i) => create(name(i)));
        await before();
      },
      async after(n) {
        const counts = [];
        await spread(counters, async (i) => counts.push(await count(name(i))));
        assert.equal(
          counts.reduce((sum, one) => sum + one),
          n,
          "Updates were lost.",
        );
      },
    });
  }
}
