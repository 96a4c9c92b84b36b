import pLimit from "p-limit";
import { document } from "../../../domain/documents/document/document.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import { staleDocuments } from "../../../projections/documents/learning-queries.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import type { LabelsHost } from "../host.ts";
import { labelDocument, labellerOf } from "./labeller.ts";

const PAGE_DOCUMENTS = 50;

export const stalePage = (host: LabelsHost, partition: string, pack: string, heads: string, after = "") =>
  host.readModels.query(
    (sql) => staleDocuments(sql, partition, pack, heads, { after, limit: PAGE_DOCUMENTS }),
    "everyHost",
  );

async function relabelOne(host: LabelsHost, job: JobContext, path: string, pack: string): Promise<boolean> {
  job.signal.throwIfAborted();
  const { state } = await host.streams.read(document, path);
  if (!state?.text || state.labels?.pack !== pack) return false;
  const content = await host.readContent(path, "text", state.text.content);
  if (!content) return false;
  try {
    const labelling = await labelDocument(host, job, path, content.text, pack);
    const command = { type: "Relabel", labelling, replaces: state.labels.content.hash } as const;
    return (await host.streams.execute(document, path, command, job.origin)).events.length > 0;
  } catch (error) {
    if (hasCode(error, "StaleLease") && (await host.streams.read(document, path)).state?.isErased) return false;
    throw error;
  }
}

/**
 * Relabels, from stored text, every document that other heads labelled, and returns their number. The documents' own
 * state says what is left, so a resumed pass repeats nothing. If the heads change, it starts over.
 */
export async function relabel(host: LabelsHost, job: JobContext, partition: string, pack: string): Promise<number> {
  let [done, after, pass] = [0, "", ""];
  for (;;) {
    const { heads } = await labellerOf(host, partition, pack);
    if (heads !== pass) [after, pass] = ["", heads];
    const page = await stalePage(host, partition, pack, heads, after);
    const last = page.at(-1);
    if (!last) return done;
    const changed = await pLimit(host.cores + 1).map(page, ({ path }) => relabelOne(host, job, path, pack));
    done += changed.filter(Boolean).length;
    after = last.path;
  }
}
