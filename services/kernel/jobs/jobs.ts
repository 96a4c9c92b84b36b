import { z } from "zod";
import { readsOf } from "../../../domain/kernel/access/reads.ts";
import { JOB_STATUSES } from "../../../domain/kernel/job/job.ts";
import { withoutRecord } from "../../../domain/kernel/node/guarded.ts";
import { refuseUnknownOptions } from "../../../domain/kernel/parse-argument.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import { type JobFilter, type ListedJob, listJobs } from "../../../projections/kernel/jobs.ts";
import { type Page, type PageRequest, pageOf } from "../../../projections/kernel/page.ts";
import { recordAskingForJobs } from "../access/asking.ts";
import type { Surface } from "../mesh.ts";
import { type Caller, call, composed } from "../modules/operation.ts";
import {
  authorship,
  count,
  job,
  json,
  pageOf as pageShape,
  paging,
  partition,
  partitionFilter,
  path,
  text,
} from "../modules/shapes.ts";
import type { JobDefinition } from "./definition.ts";
import type { EnqueueOptions } from "./enqueue.ts";
import { JobHandle } from "./job-handle.ts";
import type { JobType } from "./job-type.ts";
import { type Summary, summaryOf } from "./operations.ts";
import { requireCallersId, usersOwn } from "./own-ids.ts";
import { describeListed } from "./wording.ts";

/** The handle of one job, which reads, awaits, signals, cancels and retries it. `mesh.jobs.enqueue` returns one. */
export type JobApi<Result = unknown> = Surface<JobHandle<Result>>;

const enqueueOptions = {
  partition,
  id: text
    .optional()
    .describe("The job's id. If a job with this id exists, it is returned and no new job is enqueued."),
  queue: text.optional().describe("The queue to put the job in."),
  priority: count.optional().describe("Jobs with a higher priority start first."),
  delayMs: z.number().optional().describe("How long to wait before the job can start, in milliseconds."),
};
const ENQUEUE_OPTIONS = Object.keys(enqueueOptions);

const definitionOf = ({ host }: Caller, name: string) => usersOwn(host.jobTypes, "job type", name);

async function enqueue<Result>(
  { host, origin }: Caller,
  definition: JobType,
  input: unknown,
  options: EnqueueOptions = {},
): Promise<JobApi<Result>> {
  refuseUnknownOptions(options, ENQUEUE_OPTIONS);
  requireCallersId(options.id);
  return new JobHandle(host, origin, await host.enqueuer.enqueue(definition, input, options, origin));
}

async function enqueueAll<Result>(
  { host, origin }: Caller,
  definition: JobType,
  inputs: readonly unknown[],
  options: EnqueueOptions = {},
): Promise<readonly JobApi<Result>[]> {
  refuseUnknownOptions(options, ENQUEUE_OPTIONS);
  requireCallersId(options.id);
  const paths = await host.enqueuer.enqueueAll(definition, inputs, options, origin);
  return paths.map((path) => new JobHandle(host, origin, path));
}

/** `mesh.jobs`. */
export const jobs = {
  /** Enqueues a job, and resolves to its handle once it is stored. Pass an `id` to make the call safe to repeat. */
  enqueue: composed(
    (caller) =>
      <Input, Result>(
        definition: JobDefinition<Input, Result>,
        ...[input, options]: undefined extends Input ? [Input?, EnqueueOptions?] : [Input, EnqueueOptions?]
      ) =>
        enqueue<Result>(caller, definition, input, options),
  ),

  /**
   * Enqueues a job by the name of its type, for a caller that lacks the type's code. Built-in job types must be started
   * through their own methods.
   */
  enqueueNamed: call("POST /jobs", {
    summary: "Enqueue a job of a type that the host has loaded",
    args: {
      jobType: text.describe("The name of the job type."),
      input: json.optional().describe("The job's input, as JSON."),
    },
    options: enqueueOptions,
    output: z.object({ path }),
    access: "checked inside",
    method:
      (caller) =>
      (jobType: string, input?: unknown, options?: EnqueueOptions): Promise<JobApi> =>
        enqueue(caller, definitionOf(caller, jobType), input, options),
    run: async (caller, { jobType, input, ...options }) => ({
      path: (await enqueue(caller, definitionOf(caller, jobType), input, options)).path,
    }),
    command: {
      usage: "jobs enqueue <type> [input]",
      call: async (mesh, { jobType, input, ...options }): Promise<Summary> =>
        summaryOf(await mesh.jobs.enqueueNamed(jobType, input, options)),
      names: { jobType: "type" },
      flags: ["partition", "id"],
      print: describeListed,
    },
  }),

  /**
   * Enqueues many jobs of one type. Each is stored separately, so pass an `id` to make an interrupted call safe to
   * repeat.
   */
  enqueueAll: call("POST /jobs/many", {
    summary: "Enqueue many jobs of one type; if any input is invalid, none is enqueued",
    args: { jobType: text, jobs: z.array(z.strictObject({ input: json.optional() })).max(100_000) },
    options: enqueueOptions,
    output: z.array(z.object({ path })),
    access: "checked inside",
    isOverloaded: true,
    method:
      (caller) =>
      <Input, Result>(definition: JobDefinition<Input, Result>, inputs: readonly Input[], options?: EnqueueOptions) =>
        enqueueAll<Result>(caller, definition, inputs, options),
    async run(caller, { jobType, jobs, ...options }) {
      const inputs = jobs.map(({ input }) => input);
      const handles = await enqueueAll(caller, definitionOf(caller, jobType), inputs, options);
      return handles.map(({ path }) => ({ path }));
    },
  }),

  /** Returns the handle of the job at this path. */
  at: composed(
    ({ host, origin }) =>
      (path: string): JobApi =>
        new JobHandle(host, origin, parsePath(path)),
  ),

  /** Lists jobs in the order of their paths: by partition, and then oldest first unless they were given ids. */
  list: call("GET /jobs", {
    summary: "List jobs, with what each is waiting for or why it failed",
    options: {
      statuses: z.array(z.enum(JOB_STATUSES)).optional().describe("Only jobs with one of these statuses."),
      jobType: text.optional().describe("Only jobs of this type."),
      queue: text.optional().describe("Only jobs in this queue."),
      partition: partitionFilter,
      ...paging,
    },
    output: pageShape(job.extend({ path, ...authorship })),
    access: "checked inside",
    method:
      ({ host, origin }) =>
      async (request: JobFilter & PageRequest = {}): Promise<Page<ListedJob>> => {
        const { items, next } = await host.readModels.query(async (sql) => {
          const viewer = await host.access.viewer(origin, sql);
          return pageOf(request, (window) => listJobs(sql, viewer, request, window));
        });
        await recordAskingForJobs({ host, origin }, request.partition);
        for (const job of items) origin.reads?.add([job.path, ...readsOf(job.path, job)]);
        return { items: items.map(withoutRecord), next };
      },
    command: {
      usage: "jobs list",
      names: { statuses: "status", jobType: "type" },
      print: describeListed,
      whenEmpty: "There are no such jobs.",
    },
  }),
};
