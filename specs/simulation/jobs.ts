import { z } from "zod";
import { defineNodeType } from "../../domain/kernel/node/node-type.ts";
import { withTriggers } from "../../domain/kernel/trigger/node-trigger.ts";
import type { JobContext } from "../../services/kernel/jobs/context.ts";
import { defineJob } from "../../services/kernel/jobs/definition.ts";
import { FinalError } from "../../services/kernel/jobs/failures.ts";
import type { Faults } from "./faults.ts";
import type { Machine } from "./machine.ts";
import type { World } from "./world.ts";

const STEP_MS_MAX = 4_000;
const TIMEOUT_MS = 20_000;

export const Gate = withTriggers(defineNodeType("Gate", z.object({ marks: z.record(z.string(), z.boolean()) })));

/** Marks the input of a job that a trigger enqueued. */
export const GREETED = "greeted";

const order = z.object({ gate: z.string(), key: z.string(), waitMs: z.number() });

/** The input of every job. */
export type Order = z.infer<typeof order>;

const job = (name: string) => defineJob(name).input(order).timeout(TIMEOUT_MS).retries({ firstDelayMs: 200 });

/**
 * The job types, as one host runs them. A step's result names the epoch that ran it, and a job's result holds the step
 * results that its handler saw. The checker can therefore find a mix-up from the log alone.
 */
export function defineJobs(world: World, faults: Faults, machine: Machine) {
  const work = async (job: JobContext, name: string) => ({
    [name]: await job.step(name, async () => {
      await machine.pause(faults.strikes("hung step", job.path) ? 2 * TIMEOUT_MS : world.spanMs(STEP_MS_MAX));
      if (faults.strikes("failed step", job.path)) throw new Error("The step failed.");
      return { epoch: job.epoch, draw: world.random() };
    }),
  });
  const gateOpens = (gate: string) => ({ node: gate, matches: { marks: { open: true } } });

  const stepping = job("stepping").run(async (job) => {
    const first = await work(job, "first");
    const [left, right] = await Promise.all([work(job, "left"), work(job, "right")]);
    return { ...first, ...left, ...right };
  });
  const sleeping = job("sleeping").run(async (job, { waitMs }) => {
    await Promise.all([job.sleep("short", waitMs), job.sleep("long", 2 * waitMs), work(job, "meanwhile")]);
    return work(job, "after");
  });
  const signalled = job("signalled").run(async (job, { waitMs }) => {
    const before = await work(job, "before");
    const first = await job.waitForAny("first", [{ signal: "go" }]);
    const second = await job.waitForAny("second", [{ signal: "go" }], { timeoutMs: waitMs });
    return { ...before, first, second };
  });
  const watching = job("watching").run(async (job, { gate }) => {
    const opened = await job.waitForAny("opened", [{ signal: "go" }, gateOpens(gate)]);
    return { opened, ...(await work(job, "after")) };
  });
  const keyed = job("keyed")
    .concurrencyKey(({ key }) => key)
    .run(async (job, { waitMs }) => {
      await work(job, "before");
      await job.sleep("holding the key", waitMs / 4);
      return work(job, "after");
    });
  const fragile = job("fragile").run(async (job) => {
    const first = await work(job, "first");
    if (job.epoch === 1) throw new FinalError("This job needs a manual retry.");
    if (job.attempt === 1) throw new Error("The first attempt always fails.");
    return first;
  });
  const parent = job("parent").run(async (job, given) => {
    const children = await Promise.all([job.spawn("one", stepping, given), job.spawn("two", watching, given)]);
    await Promise.all(children.map((child) => child.result()));
    return work(job, "after");
  });
  const fanning = job("fanning").run(async (job, given) => {
    await work(job, "before");
    await job.spawnAll("many", keyed, [given, given]);
    await job.spawn("with children of its own", parent, given);
    await job.awaitChildren("all");
    return work(job, "after");
  });
  const greeting = job("greeting")
    .on(
      Gate.changed(({ marks }) => marks.painted === true),
      ({ path }) => ({ gate: path, key: GREETED, waitMs: 0 }),
    )
    .run((job) => work(job, "first"));
  return { greeting, stepping, sleeping, signalled, watching, keyed, fragile, parent, fanning };
}
