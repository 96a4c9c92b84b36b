import { filter, map, take } from "rxjs";
import { z } from "zod";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { blockerSchema } from "../../../domain/kernel/job/blocker.ts";
import { hasEnded, JOB_STATUSES } from "../../../domain/kernel/job/job.ts";
import { TIERS } from "../../../domain/kernel/queue/tiers.ts";
import { type Caller, call, live } from "../modules/operation.ts";
import { authorship, count, job, json, pageOf, paging, partition, path, text } from "../modules/shapes.ts";
import type { JobDefinition } from "./definition.ts";
import { resultOf } from "./failures.ts";

/** Heddle's own job types and activities are started through their own methods, which check what they are given. */
export function usersOwn<Named>(
  known: ReadonlyMap<string, Named>,
  what: string,
  name: string,
  heddles: readonly Named[] = [],
): Named {
  const found = known.get(name);
  if (found && !name.startsWith("heddle.") && !heddles.includes(found)) return found;
  throw new HeddleError("InvalidArgument", `This host has no ${what} ${name}. Load it with --module.`);
}

const enqueueOptions = {
  partition,
  id: text.optional().describe("Enqueueing under an id that is taken gives that job."),
  queue: text.optional(),
  priority: count.optional(),
  delayMs: z.number().optional(),
};

// The definition checks each input when it is enqueued.
const definitionOf = ({ host }: Caller, name: string) =>
  usersOwn(host.jobTypes, "job type", name) as JobDefinition<unknown>;

export const jobs = {
  enqueueNamed: call("POST /jobs", {
    summary: "Enqueue a job of a type that the host has loaded",
    args: { jobType: text, input: json.optional() },
    options: enqueueOptions,
    output: z.object({ path }),
    run: async ({ mesh }, { jobType, input, ...options }) => ({
      path: (await mesh.jobs.enqueueNamed(jobType, input, options)).path,
    }),
  }),
  enqueueAll: call("POST /jobs/many", {
    summary: "Enqueue many jobs of one type, and none unless every input fits",
    args: { jobType: text, jobs: z.array(z.strictObject({ input: json.optional() })).max(100_000) },
    options: enqueueOptions,
    output: z.array(z.object({ path })),
    async run(caller, { jobType, jobs, ...options }) {
      const inputs = jobs.map(({ input }) => input);
      const handles = await caller.mesh.jobs.enqueueAll(definitionOf(caller, jobType), inputs, options);
      return handles.map(({ path }) => ({ path }));
    },
  }),
  list: call("GET /jobs", {
    summary: "List jobs",
    options: {
      partition,
      statuses: z.array(z.enum(JOB_STATUSES)).optional(),
      jobType: text.optional(),
      queue: text.optional(),
      ...paging,
    },
    output: pageOf(job.extend({ path, ...authorship })),
    run: ({ mesh }, input) => mesh.jobs.list(input),
  }),
};

export const jobHandle = {
  get: call("GET /job", {
    summary: "Read a job, with its steps and what it waits for",
    args: { path },
    output: job,
    run: ({ mesh }, { path }) => mesh.jobs.at(path).get(),
  }),
  result: live("GET /job/result", {
    summary: "Wait for a job to end. It fails with JobFailed unless the job succeeded",
    args: { path },
    output: json,
    isAwaited: true,
    run: ({ mesh }, { path }) =>
      mesh.jobs.at(path).changes$.pipe(
        filter((current) => hasEnded(current)),
        take(1),
        map((ended) => resultOf(path, ended)),
      ),
  }),
  log: call("GET /job/log", {
    summary: "Read what a job has logged",
    args: { path },
    options: paging,
    output: pageOf(z.object({ at: text, level: text, text })),
    run: ({ mesh }, { path, ...page }) => mesh.jobs.at(path).log(page),
  }),
  signal: call("POST /job/signal", {
    summary: "End one of a job's waits for a signal",
    args: { path, name: text, value: json.optional() },
    options: { id: text.optional() },
    run: ({ mesh }, { path, name, value, id }) => mesh.jobs.at(path).signal(name, value, { id }),
  }),
  cancel: call("POST /job/cancel", {
    summary: "Cancel a job and its unfinished children",
    args: { path },
    run: ({ mesh }, { path }) => mesh.jobs.at(path).cancel(),
  }),
  retry: call("POST /job/retry", {
    summary: "Run a failed or cancelled job again",
    args: { path },
    run: ({ mesh }, { path }) => mesh.jobs.at(path).retry(),
  }),
  triage: call("POST /job/triage", {
    summary: "Say what a failed job was lacking",
    args: { path, blocker: blockerSchema },
    run: ({ mesh }, { path, blocker }) => mesh.jobs.at(path).triage(blocker),
  }),
};

const queue = { name: text, partition };

export const queues = {
  list: call("GET /queues", {
    summary: "List queues, with the number of their unfinished and failed jobs",
    options: paging,
    output: pageOf(z.object({ path, tier: z.enum(TIERS), jobs: z.partialRecord(z.enum(JOB_STATUSES), count) })),
    run: ({ mesh }, page) => mesh.queues.list(page),
  }),
  pause: call("POST /queues/pause", {
    summary: "Let no further job of a queue start",
    options: queue,
    run: ({ mesh }, input) => mesh.queues.pause(input),
  }),
  resume: call("POST /queues/resume", {
    summary: "Let a paused queue go on",
    options: queue,
    run: ({ mesh }, input) => mesh.queues.resume(input),
  }),
  setTier: call("POST /queues/tier", {
    summary: "Move a queue to another tier",
    args: { queue: z.object(queue), tier: z.enum(TIERS) },
    run: ({ mesh }, { queue, tier }) => mesh.queues.setTier(queue, tier),
  }),
  cancel: call("POST /queues/cancel", {
    summary: "Cancel a queue's unfinished jobs, and count them",
    options: queue,
    output: count,
    run: ({ mesh }, input) => mesh.queues.cancel(input),
  }),
  instances: call("GET /instances", {
    summary: "List the instances that hosts have registered",
    output: z.array(z.object({ name: text.optional() })),
    run: ({ mesh }) => mesh.queues.instances(),
  }),
  retireInstance: call("POST /instances/retire", {
    summary: "Retire an instance that will not come back",
    args: { name: text },
    run: ({ mesh }, { name }) => mesh.queues.retireInstance(name),
  }),
};
