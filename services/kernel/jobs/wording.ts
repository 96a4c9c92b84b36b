import type { Job, JobSummary } from "../../../domain/kernel/job/job.ts";
import { type Notation, remarkOn } from "../../../domain/kernel/job/remarks.ts";
import { messageOfThrown } from "../../../domain/kernel/job/step-failure.ts";
import { oneLine } from "../../../domain/kernel/wording.ts";

// How the CLI prints jobs.

const NOTATION: Notation = { path: (path) => path, moment: (ms) => new Date(ms).toISOString() };

const progressOf = ({ status, progress }: JobSummary): string =>
  status === "running" && progress ? `${progress.done}/${progress.total ?? "?"} ` : "";

export const describeListed = (job: JobSummary & { path: string }): string =>
  oneLine(
    `${job.status.padEnd(10)}${job.path}  ${job.jobType}  ${progressOf(job)}${remarkOn(job, NOTATION) ?? ""}`,
  ).trimEnd();

export function describeJob(path: string, job: Job): string {
  const facts = {
    queue: job.queue,
    attempt: job.isWithheld ? undefined : `${job.attempt}${job.retries > 0 ? `, after retry ${job.retries}` : ""}`,
    instance: job.routing?.name,
    parent: job.parent,
    input: JSON.stringify(job.input),
    result: JSON.stringify(job.result),
  };
  return [
    describeListed({ ...job, path }),
    ...Object.entries(facts).flatMap(([label, value]) => (value ? [`  ${label.padEnd(10)}${value}`] : [])),
    ...job.steps.map(({ name, result }) => `  step      ${oneLine(name)} ${JSON.stringify(result) ?? ""}`.trimEnd()),
    ...(job.failures ?? []).map(({ name, thrown }) => oneLine(`  failed    ${name}: ${messageOfThrown(thrown)}`)),
  ].join("\n");
}
