import type { UnreadStatus } from "../../domain/document/document.ts";
import { NESTED, placesOf } from "../../domain/document/location.ts";
import type { Job } from "../../domain/job/job.ts";
import { countDocuments, listDocuments } from "../../projections/document-queries.ts";
import { everyItem, PAGE_ITEMS_MAX, pageOf } from "../../projections/page.ts";
import type { Visibility } from "../../projections/visibility.ts";
import { locate } from "../documents/documents.ts";
import type { ReadModels } from "../read-models/read-models.ts";
import { walkedPages } from "./ingest-job.ts";
import { prefixOf } from "./walk.ts";

/** A file or attachment that gave no text. `skipped` is for one that could not even be opened, and has no document. */
export type Problem = Readonly<{ path: string; status: UnreadStatus | "skipped"; reason: string }>;

export type IngestSummary = Readonly<{
  /** Below the root. */
  files: number;
  /** The distinct contents of those files and of their attachments. */
  documents: number;
  /** Parses begun by this call, on this host. */
  parsed: number;
  /** Files and attachments whose content was met elsewhere too. */
  duplicates: number;
  /** The problems, less those that were read and simply hold no text. */
  unreadable: number;
  problems: readonly Problem[];
}>;

async function* unread(
  readModels: ReadModels,
  visibility: Visibility,
  collection: string,
  prefix: string,
): AsyncGenerator<Problem> {
  const rows = everyItem((after) =>
    readModels.query((sql) =>
      pageOf({ after, limit: PAGE_ITEMS_MAX }, (window) =>
        listDocuments(sql, visibility, `${collection}/`, window, "unindexed"),
      ),
    ),
  );
  for await (const row of rows) {
    if (!row.state.unread) continue;
    const { status, reason } = row.state.unread;
    for (const path of placesOf(locate(row.path, row))) {
      if (path.startsWith(prefix) || path.startsWith(NESTED)) yield { path, status, reason };
    }
  }
}

export async function summarise(
  readModels: ReadModels,
  visibility: Visibility,
  collection: string,
  root: string,
  { steps }: Job,
): Promise<Omit<IngestSummary, "parsed">> {
  const pages = walkedPages(steps);
  const problems: Problem[] = pages.flatMap(({ skipped }) =>
    skipped.map((one) => ({ ...one, status: "skipped" as const })),
  );
  for await (const problem of unread(readModels, visibility, collection, prefixOf(root))) problems.push(problem);
  const { documents, sightings } = await readModels.query((sql) => countDocuments(sql, collection, prefixOf(root)));
  return {
    files: pages.reduce((sum, { files }) => sum + files, 0),
    documents,
    duplicates: sightings - documents,
    unreadable: problems.filter(({ status }) => status !== "no-text").length,
    problems: problems.sort((a, b) => (a.path < b.path ? -1 : 1)),
  };
}
