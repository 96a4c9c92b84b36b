import { once } from "node:events";
import { type Command, Option } from "commander";
import { JOB_STATUSES, type Job, type JobStatus, type JobSummary, jobPath } from "../../../domain/kernel/job/job.ts";
import { type Notation, remarkOn } from "../../../domain/kernel/job/remarks.ts";
import { messageOfThrown } from "../../../domain/kernel/job/step-failure.ts";
import { DEFAULT_PARTITION } from "../../../domain/kernel/path.ts";
import { oneLine } from "../../../domain/kernel/wording.ts";
import { PAGE_ITEMS_MAX } from "../../../projections/kernel/page.ts";
import { paging } from "../../cli/answers.ts";
import { json } from "../../cli/arguments.ts";
import { show } from "../../cli/format.ts";
import type { Commands, Session, Task } from "../../cli/task.ts";
import type { JobApi } from "../../client/mesh-api.ts";

/** A bare id is one of the default partition's. */
export const jobIn = ({ mesh }: Session, job: string): JobApi =>
  mesh.jobs.at(job.includes("/") ? job : jobPath(DEFAULT_PARTITION, job));

const NOTATION: Notation = { path: (path) => path, moment: (ms) => new Date(ms).toISOString() };

const progressOf = ({ status, progress }: JobSummary): string =>
  status === "running" && progress ? `${progress.done}/${progress.total ?? "?"} ` : "";

const describeListed = (job: JobSummary & { path: string }): string =>
  oneLine(
    `${job.status.padEnd(10)}${job.path}  ${job.jobType}  ${progressOf(job)}${remarkOn(job, NOTATION) ?? ""}`,
  ).trimEnd();

function describeJob(path: string, job: Job): string {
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

type ListFlags = { status?: JobStatus[]; type?: string; queue?: string; partition?: string };

function readingCommands(jobs: Command, perform: (task: Task) => void): void {
  jobs
    .command("list")
    .description("list jobs, with what each waits for or failed of")
    .addOption(new Option("--status <status...>", "only in these states").choices(JOB_STATUSES))
    .option("--type <name>", "only of this job type")
    .option("--queue <name>", "only in this queue")
    .option("--partition <name>", "only this partition's")
    .action(({ status: statuses, type: jobType, ...rest }: ListFlags) =>
      perform(
        paging(
          ({ mesh }, after) => mesh.jobs.list({ ...rest, statuses, jobType, after, limit: PAGE_ITEMS_MAX }),
          describeListed,
          "There are no such jobs.",
        ),
      ),
    );
  jobs
    .command("show <job>")
    .description("show a job with its steps")
    .action((job: string) =>
      perform({
        access: "reads",
        async run(session) {
          const handle = jobIn(session, job);
          await show(session, await handle.get(), (state) => describeJob(handle.path, state));
        },
      }),
    );
  jobs
    .command("logs <job>")
    .description("print a job's log")
    .action((job: string) =>
      perform(
        paging(
          (session, after) => jobIn(session, job).log({ after, limit: PAGE_ITEMS_MAX }),
          ({ at, level, text }) => `${at}  ${level.padEnd(8)}${text.replaceAll("\n", "\n    ")}`,
          "It has logged nothing.",
        ),
      ),
    );
}

function changingCommands(jobs: Command, perform: (task: Task) => void): void {
  const change = (act: (session: Session) => Promise<JobApi>) =>
    perform({
      access: "writes",
      async run(session) {
        const handle = await act(session);
        const { input: _input, steps: _steps, signals: _signals, ...summary } = await handle.get();
        await show(session, { path: handle.path, ...summary }, describeListed);
      },
    });
  const on = (job: string, act: (handle: JobApi) => Promise<void>) =>
    change(async (session) => {
      const handle = jobIn(session, job);
      await act(handle);
      return handle;
    });
  jobs
    .command("enqueue")
    .description("enqueue a job of a type that the host or --module has")
    .argument("<type>")
    .argument("[input]", "as JSON", json)
    .option("--partition <name>", 'default: "default"')
    .option("--id <id>", "makes it safe to repeat the command")
    .action((type: string, input: unknown, options: { partition?: string; id?: string }) =>
      change(({ mesh }) => mesh.jobs.enqueueNamed(type, input, options)),
    );
  jobs
    .command("signal")
    .description("send a job a signal")
    .argument("<job>")
    .argument("<name>")
    .argument("[value]", "as JSON", json)
    .action((job: string, name: string, value: unknown) => on(job, (handle) => handle.signal(name, value)));
  jobs
    .command("retry <job>")
    .description("run a failed or cancelled job again, from its completed steps")
    .action((job: string) => on(job, (handle) => handle.retry()));
  jobs
    .command("cancel <job>")
    .description("cancel a job and its children")
    .action((job: string) => on(job, (handle) => handle.cancel()));
}

export const jobCommands: Commands = (program, perform) => {
  const jobs = program.command("jobs").description("look at jobs, and enqueue, signal, retry or cancel them");
  readingCommands(jobs, perform);
  changingCommands(jobs, perform);

  program
    .command("work")
    .description("host the data folder and run jobs, those of --module too, until interrupted")
    .action(() =>
      perform({
        access: "hosts",
        async run({ terminal, signal }) {
          await terminal.complain("Running jobs. Press Ctrl-C to stop.");
          await once(signal, "abort");
        },
      }),
    );
};
