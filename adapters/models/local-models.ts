import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { type Section, splitSections } from "../../domain/labelling/sections.ts";
import type { Models } from "../../services/ports/models.ts";
import { embeddingModel, modelId } from "./catalogue.ts";
import type { ModelSource } from "./model-cache.ts";
import { ModelPool } from "./model-pool.ts";
import type { PackVersion } from "./packs.ts";

/** Each worker holds both models. Further cores become threads of these workers. */
const WORKERS_MAX = 4;

export function createLocalModels(options: Partial<ModelSource> = {}): Models {
  const workerCount = Math.min(WORKERS_MAX, availableParallelism());
  const pool = new ModelPool(options, workerCount);
  // Documents wait here and queries do not. One task more than there are workers keeps them from waiting for us.
  const inTurn = pLimit(workerCount + 1);
  /** One call queues only a few sections at a time, so a long document takes turns with short ones. */
  const spread = <Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>) =>
    pLimit(workerCount + 1).map(items, (item) => inTurn(work, item));

  const packs = new Map<string, PackVersion>();
  const checkPack = async (pack: string): Promise<PackVersion> => {
    const version = (await import("./packs.ts")).trainedVersion(pack);
    packs.set(pack, version);
    return version;
  };

  return {
    embeddingModel: modelId(embeddingModel),

    async prepare(pack, onProgress) {
      await checkPack(pack);
      await pool.runtime(onProgress);
      return { referencePattern: (await import("./packs.ts")).loadPack(pack).taxonomy.referencePattern };
    },

    async embed(texts) {
      const runtime = await pool.embeddingRuntime();
      const sections = texts.map(splitSections);
      const embedded = await spread(sections.flat(), (section) => pool.run("embed", { ...runtime, section }));
      let next = 0;
      return sections.map((ofText) => ofText.flatMap(() => embedded[next++] ?? []));
    },

    embedQuery: async (query) => pool.run("embedQuery", { ...(await pool.embeddingRuntime()), query }),

    async label(text, packName) {
      const pack = packs.get(packName) ?? (await checkPack(packName));
      const runtime = await pool.runtime();
      const read = (section: Section) => pool.run("read", { ...runtime, pack, section });
      try {
        const mentions = (await spread(splitSections(text), read)).flat();
        const labels = await inTurn(() => pool.run("conclude", { ...runtime, pack, text, mentions }));
        return { model: pack.model, ...labels };
      } catch (error) {
        packs.delete(packName); // It may have been trained again.
        throw error;
      }
    },

    close: () => pool.close(),
  };
}
