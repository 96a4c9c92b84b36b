import { filter, firstValueFrom, throwIfEmpty } from "rxjs";
import type { IngestRun } from "../../../domain/documents/binding/binding.ts";
import { collectionPath } from "../../../domain/documents/document/document.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import type { IngestionHost } from "../host.ts";
import type { DownloadProgress } from "../ports/models.ts";
import { initialize, jobsOfRun } from "./initialize.ts";
import { attachedBinding } from "./run.ts";
import { runState$ } from "./run-state.ts";
import { type IngestSummary, summarise } from "./summary.ts";

/** The progress of an ingest, which first downloads any missing models and then reads the documents. */
export type IngestProgress =
  | (Readonly<{ phase: "downloading" }> & DownloadProgress)
  /** `found` grows as the run finds more files and attachments. */
  | Readonly<{ phase: "reading"; done: number; found: number }>;

export type OnProgress = ((progress: IngestProgress) => void) | undefined;

function reportProgress(host: IngestionHost, binding: string, onProgress: OnProgress) {
  const unfinished = new Set<string>();
  let done = 0;
  return host.ingestion.notes$.subscribe(({ type, binding: of, sha256 }) => {
    if (of !== binding) return;
    if (type !== "done") unfinished.add(sha256);
    else if (unfinished.delete(sha256)) done++;
    onProgress?.({ phase: "reading", done, found: done + unfinished.size });
  });
}

/**
 * Joins the run in progress if it does what was asked. Otherwise it waits for that run to end, and starts another. It
 * also does so for a run left over from an earlier process, which may have passed files that have changed since.
 */
export async function runToEnd(
  host: IngestionHost,
  name: string,
  wanted: Omit<IngestRun, "number">,
  origin: Origin,
  onProgress: OnProgress,
  parsedBefore: number,
): Promise<IngestSummary> {
  const binding = await attachedBinding(host, name);
  await host.models.outages.recheck(binding.partition, origin);
  const reporting = reportProgress(host, name, onProgress);
  try {
    for (;;) {
      const { number, root, pack, storedOnly } = await initialize(host, name, wanted, origin);
      const serves =
        !storedOnly && root === wanted.root && pack === wanted.pack && host.ingestion.begunHere.get(name) === number;
      const ending = await firstValueFrom(
        runState$(host, name, binding, number).pipe(
          filter(({ state }) => state !== "starting" && state !== "ingesting"),
          throwIfEmpty(
            () => new HeddleError("Closed", "The mesh was closed. The ingest resumes when it is opened again."),
          ),
        ),
      );
      await attachedBinding(host, name);
      if (ending.state === "parked")
        throw new HeddleError("Parked", `The ingest of ${name} is parked. ${ending.reason}`);
      if (!serves) continue;
      if (ending.state === "failed")
        throw new HeddleError("JobFailed", `The ingest of ${name} failed: ${ending.reason}`);
      const { state: ingest } = await host.streams.read(jobKind, jobsOfRun(name, binding, number).ingest);
      const parsed = (host.ingestion.parseCounts.get(name) ?? 0) - parsedBefore;
      if (ingest) return await summarise(host, origin, collectionPath(binding.partition, name), root, ingest, parsed);
    }
  } finally {
    reporting.unsubscribe();
  }
}
