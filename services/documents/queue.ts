import { defineJob } from "../kernel/jobs/definition.ts";

/** The queue of all jobs that ingest documents or learn from them. */
export const INGEST_QUEUE = "builds";

/** One attempt may have to read a scan of thousands of pages. Parsers and models have their own time limits. */
const TIMEOUT_MS = 86_400_000;

export const defineIngestJob = (name: string) => defineJob(name).queue(INGEST_QUEUE).timeout(TIMEOUT_MS);
