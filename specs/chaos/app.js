// The types and jobs that the hosts run. Results have the same form as in the simulation, so that its checker can read
// them: a step's result names the epoch that ran it, and a job's result holds the step results that its handler saw.
import { setTimeout as sleep } from "node:timers/promises";
import { defineJob, defineNodeType, z } from "heddle";

export const Tally = defineNodeType("Tally", z.object({ marks: z.record(z.string(), z.number()) }));
export const Ticket = defineNodeType("Ticket", z.object({ isOpen: z.boolean() }));

const order = z.object({ stepMs: z.number(), key: z.string().optional(), ticket: z.string().optional() });

/** Losing a host may use up an attempt. With this many attempts, any job that fails indicates a bug. */
const job = (name) => defineJob(name).retries({ attemptsMax: 1_000, firstDelayMs: 50, delayMaxMs: 500 });

const work = async (job, name, wait) => ({
  [name]: await job.step(name, async () => {
    await wait();
    return { epoch: job.epoch, draw: Math.random() };
  }),
});

/** Defines a job that runs one step before `middle` and one after it. */
const between = (builder, middle) =>
  builder.run(async (job, given) => {
    const step = (name) => work(job, name, () => sleep(given.stepMs));
    return { ...(await step("before")), ...(await middle(job, given, step)), ...(await step("after")) };
  });

const ordered = (name) => job(name).input(order);

const stepping = between(ordered("stepping"), (_job, _given, step) => step("middle"));

export const jobs = {
  stepping,
  sleeping: between(ordered("sleeping"), (job, { stepMs }) => job.sleep("nap", 10 * stepMs)),
  signalled: between(ordered("signalled"), async (job) => ({ go: await job.waitForAny("go", [{ signal: "go" }]) })),
  watching: between(ordered("watching"), async (job, { ticket }) => ({
    opened: await job.waitForAny("opened", [{ node: ticket, matches: { isOpen: true } }]),
  })),
  keyed: between(
    ordered("keyed").concurrencyKey(({ key }) => key),
    () => {},
  ),
  fragile: between(ordered("fragile"), (job) => {
    if (job.attempt === 1) throw new Error("The first attempt always fails.");
  }),
  parent: between(ordered("parent"), async (job, given) => {
    await job.spawnAll("children", stepping, [given, given]);
    await job.awaitChildren("all");
  }),
};

/** A process manager enqueues it, once for each ticket that is opened. */
export const triggered = between(
  ordered("triggered").on(
    Ticket.changed(({ isOpen }) => isOpen),
    ({ path }) => ({ stepMs: 0, ticket: path }),
  ),
  () => {},
);

/** How long a probe stays in its step once its host has been told to stop. */
export const STEP_AFTER_STOP_MS = 2_000;

/** A job that stays in its step until `hold` resolves, even if its signal aborts. */
export const probeJob = (hold) =>
  job("probe").run(async (job) => ({
    ...(await work(job, "held", () => hold(job))),
    ...(await work(job, "after", () => {})),
  }));
