import { placesOf } from "../../../domain/documents/document/location.ts";
import type { UnreadStatus } from "../../../domain/documents/document/state.ts";
import { subtree } from "../../../domain/kernel/access/reads.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import type { Job } from "../../../domain/kernel/job/job.ts";
import { countCovered, listUnread } from "../../../projections/documents/run-queries.ts";
import { everyItem, PAGE_ITEMS_MAX, pageOf } from "../../../projections/kernel/page.ts";
import type { ContentHost } from "../host.ts";
import { locate, readerOf } from "../reading/locate.ts";
import { walkedPages } from "./ingest-job.ts";
import { prefixOf } from "./run.ts";

/**
 * A file or attachment that gave no text. The status is `partial` if it gave only some, and `skipped` if it could not
 * be opened and so has no document.
 */
export type Problem = Readonly<{ path: string; status: UnreadStatus | "partial" | "skipped"; reason: string }>;

/** The outcome of an ingest. */
export type IngestSummary = Readonly<{
  /** The number of files below the root, or reached from there by references. */
  files: number;
  /** The number of distinct documents in those files and their attachments. */
  documents: number;
  /** The number of parses that this call started on this host. */
  parsed: number;
  /** The number of files and attachments that repeat the content of another. */
  duplicates: number;
  /** The number of problems, except for files that were read and hold no text. */
  unreadable: number;
  /** The files and attachments that could not be fully read. It lists only those at places that the caller may read. */
  problems: readonly Problem[];
}>;

async function problemsOf(host: ContentHost, origin: Origin, collection: string, root: string, ingest: Job) {
  const isReadable = await host.documentAccess.fileTest(origin, "Read");
  const problems = walkedPages(ingest.steps)
    .flatMap(({ skipped }) => skipped.map((one): Problem => ({ ...one, status: "skipped" })))
    .filter(({ path }) => isReadable(collection, path));
  // A skipped file has no document, so the read record names the whole collection.
  if (problems.length > 0) origin.reads?.add([subtree(collection)]);
  const rows = everyItem((after) =>
    host.readModels.query(async (sql) => {
      const reader = await readerOf({ host, origin }, sql);
      return pageOf({ after, limit: PAGE_ITEMS_MAX }, (window) =>
        listUnread(sql, reader, collection, prefixOf(root), window),
      );
    }),
  );
  for await (const row of rows) {
    const { status, reason } = row.state.unread ?? { status: "partial" as const, reason: row.state.text?.gaps ?? "" };
    for (const path of placesOf(locate(origin, row.path, row))) problems.push({ path, status, reason });
  }
  return problems.sort((a, b) => (a.path < b.path ? -1 : 1));
}

export async function summarise(
  host: ContentHost,
  origin: Origin,
  collection: string,
  root: string,
  ingest: Job,
  parsed: number,
): Promise<IngestSummary> {
  const problems = await problemsOf(host, origin, collection, root, ingest);
  const { documents, occurrences, cited } = await host.readModels.query((sql) =>
    countCovered(sql, collection, prefixOf(root)),
  );
  return {
    files: walkedPages(ingest.steps).reduce((sum, { files }) => sum + files, cited),
    documents,
    parsed,
    duplicates: occurrences - documents,
    unreadable: problems.filter(({ status }) => status !== "no-text").length,
    problems,
  };
}
