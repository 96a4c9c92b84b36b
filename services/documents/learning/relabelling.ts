import pLimit from "p-limit";
import { document } from "../../../domain/documents/document/document.ts";
import type { Labeller } from "../../../domain/documents/document/state.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import { staleDocuments } from "../../../projections/documents/learning-queries.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import type { LabellingHost, LabelsHost } from "../host.ts";
import { fieldRulesOf, type VersionedRules } from "./field-rules.ts";
import { labelDocument } from "./label-document.ts";
import { labellerOf } from "./labeller.ts";

const PAGE_DOCUMENTS = 50;

/** The versions that a partition's documents should have been labelled with, and its rules for fields. */
export async function currentLabeller(host: LabelsHost, partition: string, pack: string) {
  const { heads } = await labellerOf(host, partition, pack);
  const rules = await fieldRulesOf(host, partition, pack, "everyHost");
  return { labeller: { heads, fields: rules.version }, rules };
}

export const stalePage = (host: LabelsHost, partition: string, pack: string, labeller: Labeller, after = "") =>
  host.readModels.query(
    (sql) => staleDocuments(sql, partition, pack, labeller, { after, limit: PAGE_DOCUMENTS }),
    "everyHost",
  );

async function relabelOne(
  host: LabellingHost,
  job: JobContext,
  path: string,
  pack: string,
  rules: VersionedRules,
): Promise<boolean> {
  job.signal.throwIfAborted();
  const { state } = await host.streams.read(document, path);
  if (!state?.text || state.labels?.pack !== pack) return false;
  const content = await host.readContent(path, "text", state.text.content);
  if (!content) return false;
  try {
    const labelling = await labelDocument(host, job, { path, state, content }, pack, rules);
    const command = { type: "Relabel", labelling, replaces: state.labels.content.hash } as const;
    return (await host.streams.execute(document, path, command, job.origin)).events.length > 0;
  } catch (error) {
    if (hasCode(error, "StaleLease") && (await host.streams.read(document, path)).state?.isErased) return false;
    throw error;
  }
}

/**
 * Relabels, from stored text, every document that other heads or rules labelled, and returns their number. The documents' own
 * state says what is left, so a resumed pass repeats nothing. If the heads or rules change, it starts over.
 */
export async function relabel(host: LabellingHost, job: JobContext, partition: string, pack: string): Promise<number> {
  let [done, after, pass] = [0, "", ""];
  for (;;) {
    const { labeller, rules } = await currentLabeller(host, partition, pack);
    const versions = `${labeller.heads} ${labeller.fields}`;
    if (versions !== pass) [after, pass] = ["", versions];
    const page = await stalePage(host, partition, pack, labeller, after);
    const last = page.at(-1);
    if (!last) return done;
    const changed = await pLimit(host.cores + 1).map(page, ({ path }) => relabelOne(host, job, path, pack, rules));
    done += changed.filter(Boolean).length;
    after = last.path;
  }
}
