import type { Job, JobSummary } from "./job.ts";

/** Anyone who may read a job's path sees these fields, regardless of what the job has read. */
export const ALWAYS_SHOWN = ["jobType", "queue", "status"] as const;

/** A withheld job has these placeholders for its required fields. */
export const BLANKS = { isWithheld: true, epoch: 0, attempt: 0, retries: 0 } as const;

/** Returns a job as it is shown to a caller who may not read everything that the job has read. */
export const withheld = ({ jobType, queue, status }: Pick<JobSummary, (typeof ALWAYS_SHOWN)[number]>): Job => ({
  jobType,
  queue,
  status,
  ...BLANKS,
  input: undefined,
  steps: [],
  signals: [],
});
