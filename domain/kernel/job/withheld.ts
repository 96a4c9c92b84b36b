import type { Job, JobSummary } from "./job.ts";

/** Whoever can read a job's path learns this much of it, whatever it has read. */
export const ALWAYS_SHOWN = ["jobType", "queue", "status"] as const;

/** These stand in for the fields that every job has. */
export const BLANKS = { isWithheld: true, epoch: 0, attempt: 0, retries: 0 } as const;

/** A job as it is shown to someone who cannot read all that it has read. */
export const withheld = ({ jobType, queue, status }: Pick<JobSummary, (typeof ALWAYS_SHOWN)[number]>): Job => ({
  jobType,
  queue,
  status,
  ...BLANKS,
  input: undefined,
  steps: [],
  signals: [],
});
