/** Apart from the job itself, so that the command line can name it without loading it. */
export const SPEC_RUN_JOB = "heddle.spec-run";
