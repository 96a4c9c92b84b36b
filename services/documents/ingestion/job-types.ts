import { z } from "zod";
import { DISCOVERY_JOB } from "../../../domain/documents/document/references.ts";
import { defineIngestJob } from "../queue.ts";

// Ingestion's jobs spawn one another, so their types are declared apart from their handlers.

const initializeInput = z.object({
  binding: z.string(),
  number: z.int(),
  root: z.string(),
  pack: z.string(),
  storedOnly: z.boolean().optional(),
  approver: z.string().optional(),
  owner: z.string().optional(),
});

/** The input of every job of one ingest run. It holds no document content. */
export const runInput = z.object({
  binding: z.string(),
  run: z.int(),
  root: z.string(),
  pack: z.string(),
  storedOnly: z.boolean().optional(),
  referencePattern: z.string().optional(),
  pictureVersion: z.string().optional(),
  /** A random salt for the ids of the run's jobs, because more people may see those ids than may read the documents. */
  salt: z.string().optional(),
});
export type RunInput = z.infer<typeof runInput>;

const documentInput = runInput.extend({ sha256: z.string(), depth: z.int() });
export type DocumentInput = z.infer<typeof documentInput>;

/** The id is hashed, because it is part of a document's text, and a job's input outlives an erasure. */
const discoveryInput = runInput.extend({ referenceHash: z.string() });

export const initializeType = defineIngestJob("heddle.initialize").input(initializeInput);
export const ingestType = defineIngestJob("heddle.ingest").input(runInput);
export const discoveryType = defineIngestJob(DISCOVERY_JOB).input(discoveryInput);
export const readDocumentType = defineIngestJob("heddle.read-document").input(documentInput);

/** What `enqueue` and `spawn` take. */
export const JOBS = {
  initialize: initializeType.runElsewhere(),
  ingest: ingestType.runElsewhere(),
  discover: discoveryType.runElsewhere(),
  readDocument: readDocumentType.runElsewhere(),
};
