import { filter, map, take } from "rxjs";
import { z } from "zod";
import { blockerSchema } from "../../../domain/kernel/job/blocker.ts";
import { hasEnded, type JobSummary, jobPath } from "../../../domain/kernel/job/job.ts";
import { DEFAULT_PARTITION } from "../../../domain/kernel/path.ts";
import type { Mesh, Surface } from "../mesh.ts";
import { onHandle } from "../modules/handle.ts";
import { type Caller, call, live } from "../modules/operation.ts";
import { job, json, pageOf, paging, text } from "../modules/shapes.ts";
import { resultOf } from "./failures.ts";
import type { JobHandle } from "./job-handle.ts";
import { describeJob, describeListed } from "./wording.ts";

type Handle = Surface<JobHandle>;
type At = Readonly<{ path: string }>;
export type Summary = JobSummary & At;

/** Returns the handle for a job path on the command line. A bare id refers to the default partition. */
export const jobIn = (mesh: Mesh, job: string): Handle =>
  mesh.jobs.at(job.includes("/") ? job : jobPath(DEFAULT_PARTITION, job));

export async function summaryOf(handle: Handle): Promise<Summary> {
  const { input: _input, steps: _steps, signals: _signals, ...summary } = await handle.get();
  return { path: handle.path, ...summary };
}

const path = text.describe("The job's path.");
const names = { path: "job" };

/** The commands that change a job print its new state. */
const summarised = { names, flags: [], print: describeListed };

async function change(mesh: Mesh, job: string, act: (handle: Handle) => Promise<void>): Promise<Summary> {
  const handle = jobIn(mesh, job);
  await act(handle);
  return summaryOf(handle);
}

/** The operations on one job. */
export const jobHandle = onHandle({ path }, ({ mesh }: Caller, { path }: At) => mesh.jobs.at(path), {
  get: call("GET /job", {
    summary: "Read a job, with its steps and what it waits for",
    args: { path },
    output: job,
    command: {
      usage: "jobs show <job>",
      call: async (mesh, input) => {
        const handle = jobIn(mesh, input.path);
        return { path: handle.path, job: await handle.get() };
      },
      names,
      print: ({ path, job }) => describeJob(path, job),
      json: ({ job }) => job,
    },
  }),
  result: live("GET /job/result", {
    summary: "Wait for a job's result; fails with JobFailed if the job failed or was cancelled",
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
    summary: "Read a job's log",
    args: { path },
    options: paging,
    output: pageOf(z.object({ at: text, level: text, text })),
    command: {
      usage: "jobs logs <job>",
      call: (mesh, { path, ...page }) => jobIn(mesh, path).log(page),
      names,
      print: ({ at, level, text }) => `${at}  ${level.padEnd(8)}${text.replaceAll("\n", "\n    ")}`,
      whenEmpty: "This job has logged nothing.",
    },
  }),
  signal: call("POST /job/signal", {
    summary: "Send a signal to a job",
    args: {
      path,
      name: text.describe("The signal's name."),
      value: json.optional().describe("The value that the job receives, as JSON."),
    },
    options: { id: text.optional().describe("An id for the signal, so that sending it again has no further effect.") },
    command: {
      ...summarised,
      usage: "jobs signal <job> <name> [value]",
      call: (mesh, { path, name, value }) => change(mesh, path, (handle) => handle.signal(name, value)),
    },
  }),
  cancel: call("POST /job/cancel", {
    summary: "Cancel a job and its unfinished children",
    args: { path },
    command: {
      ...summarised,
      usage: "jobs cancel <job>",
      call: (mesh, { path }) => change(mesh, path, (handle) => handle.cancel()),
    },
  }),
  retry: call("POST /job/retry", {
    summary: "Retry a failed or cancelled job, keeping its completed steps",
    args: { path },
    command: {
      ...summarised,
      usage: "jobs retry <job>",
      call: (mesh, { path }) => change(mesh, path, (handle) => handle.retry()),
    },
  }),
  triage: call("POST /job/triage", {
    summary: "Report the blocker that made a job fail",
    args: { path, blocker: blockerSchema },
  }),
});
