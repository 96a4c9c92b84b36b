import { LABEL_SETS, type Taxonomy } from "../../../domain/documents/labelling/taxonomy.ts";
import {
  EMPTY_LEARNER,
  type HeadsVersion,
  headsPath,
  type Learner,
  learner,
  learnerPath,
  versionInUse,
} from "../../../domain/documents/learning/learner.ts";
import { withTerms } from "../../../domain/documents/taxonomy/term.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { termsOf } from "../../../projections/documents/learning-queries.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { LabelsHost, ModelsHost } from "../host.ts";

export const versionOf = (taxonomy: Taxonomy): string =>
  derivedId(JSON.stringify(LABEL_SETS.map((set) => taxonomy[set]))).slice(0, 12);

export async function taxonomyOf(host: ModelsHost, partition: string, pack: string) {
  const { taxonomy: ofPack } = await host.models.local.describe(pack);
  const terms = await host.readModels.query((sql) => termsOf(sql, partition));
  return { ofPack, terms, whole: withTerms(ofPack, terms) };
}

export const learnerOf = async (host: Kernel, partition: string): Promise<Learner> =>
  (await host.streams.read(learner, learnerPath(partition))).state ?? EMPTY_LEARNER;

export async function readHeads(
  host: LabelsHost,
  partition: string,
  { number, content }: HeadsVersion,
): Promise<string> {
  const heads = content && (await host.readContent(headsPath(learnerPath(partition), number), "heads", content));
  if (heads) return heads;
  throw new HeddleError(
    "Unavailable",
    `Version ${number} of the heads of ${partition} has just been deleted. Try again.`,
  );
}

/** The heads that label a partition's documents now: its learned ones, or else the pack's. */
export async function labellerOf(host: ModelsHost, partition: string, pack: string) {
  const { version: base, taxonomy } = await host.models.local.describe(pack);
  const learned = versionInUse(await learnerOf(host, partition), pack, base);
  return {
    learned,
    heads: learned ? `${base}+learned.${learned.number}` : base,
    taxonomy: learned?.taxonomy ?? versionOf(taxonomy),
  };
}
