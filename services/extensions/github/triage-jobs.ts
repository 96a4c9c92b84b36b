import { z } from "zod";
import { taskSchema } from "../../../domain/extensions/bug-fix/fix.ts";
import { TRIAGE_PARTITION } from "../../../domain/extensions/github/connection.ts";
import { artifactOf, noticeSchema, type Subject, subjectSchema } from "../../../domain/extensions/github/notice.ts";
import { defineJob, derivedId, type JobDefinition, type Mesh } from "../../kernel/public.ts";

// The declarations of triage's jobs, which start each other. Their handlers are given in module.ts.

/** GitHub or a model may be down for a while, so the pauses add up to about half an hour. */
const retryingJob = (name: string) => defineJob(name).retries({ attemptsMax: 12 }).queue("babysitter");

const repository = z.string();
const about = z.object({ repository, subject: subjectSchema });

export const delivery = retryingJob("heddle.github.delivery").input(z.object({ repository, notice: noticeSchema }));

export const triaging = retryingJob("heddle.github.triage")
  .input(about)
  .concurrencyKey(({ repository, subject }) => artifactOf(repository, subject));

export const watching = retryingJob("heddle.github.watch-owner").input(about.extend({ owner: z.string() }));

export const deciding = retryingJob("heddle.github.decision").input(
  z.object({ repository, pull: z.int(), partition: z.string() }),
);

export const fixInput = z.object({ repository, id: z.string(), task: taskSchema });

const FIXES_AT_ONCE = 2;
const DAY_MS = 86_400_000;

/** Each queue has its own job type, so that a fix for the default branch never waits behind other fixes. */
export const fixing = (lane: "express" | "babysitter") =>
  retryingJob(`heddle.bug-fix.${lane}`).input(fixInput).queue(lane).concurrency(FIXES_AT_ONCE).timeout(DAY_MS);

type Declaration<Input> = Readonly<{ runElsewhere(): JobDefinition<Input> }>;

/** Enqueues the job, unless one with this id exists. */
export async function start<Input>(
  triage: Mesh,
  declaration: Declaration<Input>,
  input: Input,
  options: Readonly<{ id: string; queue?: string }>,
): Promise<void> {
  const definition = declaration.runElsewhere();
  await triage.jobs.enqueue(definition as JobDefinition<unknown>, input, { ...options, partition: TRIAGE_PARTITION });
}

export const laneOf = (subjects: readonly Subject[]) =>
  subjects.some(({ kind }) => kind === "main") ? "express" : "babysitter";

/** Enqueues triage of a subject, once for each `cause`. */
export const lookAt = (triage: Mesh, repository: string, subject: Subject, cause: string): Promise<void> =>
  start(
    triage,
    triaging,
    { repository, subject },
    { id: `triage-${derivedId(cause, artifactOf(repository, subject))}`, queue: laneOf([subject]) },
  );
