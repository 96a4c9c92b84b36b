/** This is in its own file, so that the CLI can name the job without loading it. */
export const SPEC_RUN_JOB = "heddle.spec-run";
