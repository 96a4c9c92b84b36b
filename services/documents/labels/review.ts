import type { UncertainLabel } from "../../../domain/documents/annotation/uncertain-labels.ts";
import { document } from "../../../domain/documents/document/document.ts";
import type { Located } from "../../../domain/documents/document/location.ts";
import { parseSegment } from "../../../domain/kernel/path.ts";
import { listUncertainLabels } from "../../../projections/documents/labels.ts";
import { type Page, type PageRequest, pageOf } from "../../../projections/kernel/page.ts";
import { recordAskingForDocuments } from "../access/asking.ts";
import type { Caller, ContentHost } from "../host.ts";
import { locate, readerOf } from "../reading/locate.ts";

/**
 * An uncertain label. `excerpt` is the text around its longest mention, or the document's opening, and starts at the
 * offset `excerptStart`.
 */
export type ReviewItem = Located & UncertainLabel & Readonly<{ excerpt: string; excerptStart: number }>;

/** `partition` defaults to every partition that the caller can read. */
export type ReviewRequest = PageRequest & Readonly<{ partition?: string | undefined }>;

const CONTEXT_LENGTH = 120;

export async function review({ host, origin }: Caller<ContentHost>, request: ReviewRequest): Promise<Page<ReviewItem>> {
  const prefix = request.partition === undefined ? "" : `${parseSegment(request.partition, "partition")}/_Ingest/`;
  const { items: rows, next } = await host.readModels.query(async (sql) => {
    const reader = await readerOf({ host, origin }, sql);
    return pageOf(request, (window) => listUncertainLabels(sql, reader, prefix, window));
  });
  await recordAskingForDocuments({ host, origin }, request.partition);
  const items = new Map<string, ReviewItem>();
  // Each text is read once, and only one is held at a time.
  for (const path of new Set(rows.map((row) => row.document))) {
    const { state } = await host.streams.read(document, path);
    const content = state?.text && (await host.readContent(path, "text", state.text.content));
    if (!content) continue;
    for (const row of rows.filter((one) => one.document === path)) {
      const [start, end] = row.label.span ?? [0, CONTEXT_LENGTH];
      const excerptStart = Math.max(0, start - CONTEXT_LENGTH);
      const excerpt = content.text.slice(excerptStart, end + CONTEXT_LENGTH);
      items.set(row.path, { ...locate(origin, path, row), ...row.label, excerpt, excerptStart });
    }
  }
  return { items: rows.flatMap((row) => items.get(row.path) ?? []), next };
}
