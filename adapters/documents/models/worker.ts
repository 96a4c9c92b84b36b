import { openingOf } from "../../../domain/documents/labelling/embedding.ts";
import type { Encoder, Encoders } from "../../../domain/documents/labelling/encoder.ts";
import type { Mention } from "../../../domain/documents/labelling/labelling.ts";
import type { Section } from "../../../domain/documents/labelling/sections.ts";
import type { FoundName } from "../../../domain/documents/labelling/spans.ts";
import type { Taxonomy } from "../../../domain/documents/labelling/taxonomy.ts";
import { embedForSearch, embedWindows } from "../../../domain/documents/search/embedding.ts";
import type { Term } from "../../../domain/documents/taxonomy/term.ts";
import type { Training } from "../../../services/documents/ports/learning.ts";
import type { SentHeads } from "./learned-heads.ts";
import type { BuildOrder } from "./model-cache.ts";
import type { PackVersion } from "./packs.ts";
import type { Embed } from "./siglip.ts";

/** Where the built models are, and how many threads one call may use. */
export type Runtime = Readonly<{ searcher: string; embedder: string; labeller: string; threads: number }>;
export type OneModel = Readonly<{ folder: string; threads: number }>;
type EmbeddingRuntime = Pick<Runtime, "searcher" | "threads">;

const loaded = new Map<string, Encoder>();

async function encoderIn(folder: string, threads: number): Promise<Encoder> {
  const encoder = loaded.get(folder) ?? (await (await import("./encoder.ts")).loadEncoder(folder, threads));
  loaded.set(folder, encoder);
  return encoder;
}

const encodersOf = async ({ embedder, labeller, threads }: Runtime): Promise<Encoders> => ({
  embedder: await encoderIn(embedder, threads),
  labeller: await encoderIn(labeller, threads),
});

type WithHeads = Runtime & Readonly<{ pack: PackVersion; learned: SentHeads | undefined }>;

/**
 * Returns undefined for learned heads that this worker lacks. The task then returns undefined too, and is sent again
 * with the heads.
 */
const headsOf = async ({ pack, learned }: WithHeads) =>
  learned ? (await import("./learned-heads.ts")).learnedHeads(learned) : (await import("./packs.ts")).headsOf(pack);

// Each export is a task of the pool. They import what they need, so that a search loads no labelling code.

export const build = async (order: BuildOrder) => (await import("./build-model.ts")).buildModel(order);

export const embed = async (task: EmbeddingRuntime & { section: Section }) =>
  embedWindows(task.section, await encoderIn(task.searcher, task.threads));

export const embedQuery = async (task: EmbeddingRuntime & { query: string }) => {
  const searcher = await encoderIn(task.searcher, task.threads);
  return embedForSearch(openingOf(task.query, searcher), searcher);
};

export async function read(task: WithHeads & { section: Section; names: FoundName[] | undefined }) {
  const { readSection } = await import("../../../domain/documents/labelling/labelling.ts");
  const heads = await headsOf(task);
  return heads && readSection(task.section, heads, await encodersOf(task), task.names);
}

export async function conclude(task: WithHeads & { text: string; mentions: Mention[] }) {
  const { concludeLabels } = await import("../../../domain/documents/labelling/labelling.ts");
  const heads = await headsOf(task);
  return heads && concludeLabels(task.text, task.mentions, heads, (await encodersOf(task)).embedder);
}

let pictureHalf: Embed<Uint8Array> | undefined;

export async function embedPicture({ folder, threads, jpeg }: OneModel & { jpeg: Uint8Array }) {
  pictureHalf ??= await (await import("./siglip.ts")).loadPictureHalf(folder, threads);
  return pictureHalf(jpeg);
}

export async function trainPictures({ folder, threads, pack }: OneModel & { pack: string }) {
  const embed = await (await import("./siglip.ts")).loadDescriptionHalf(folder, threads);
  await (await import("./pack-pictures.ts")).trainPictureKinds((await import("./packs.ts")).loadPack(pack), embed);
}

export const train = async (task: Runtime & { pack: string }) =>
  (await import("./pack-tasks.ts")).train(task.pack, await encodersOf(task));

export const evaluate = async (task: Runtime & { pack: string; folder: string | undefined }) =>
  (await import("./pack-tasks.ts")).evaluate(task.pack, task.folder, await encodersOf(task));

export const learn = async (task: Runtime & Training) =>
  (await import("./learning-tasks.ts")).learn(task, await encodersOf(task));

export const checkExamples = async (task: { pack: string; taxonomy: Taxonomy; term: Term }) =>
  (await import("./learning-tasks.ts")).checkExamples(task.pack, task.taxonomy, task.term);
