import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { kindsOfPicture } from "../../../domain/documents/labelling/picture-kinds.ts";
import { type Section, splitSections } from "../../../domain/documents/labelling/sections.ts";
import { describeRoles } from "../../../domain/documents/labelling/taxonomy.ts";
import type { LearnedHeads, LocalModels } from "../../../services/documents/ports/learning.ts";
import type { Models } from "../../../services/documents/ports/models.ts";
import { embeddingModel, modelId, pictureModel } from "./catalogue.ts";
import type { SentHeads } from "./learned-heads.ts";
import type { ModelSource } from "./model-cache.ts";
import { ModelPool } from "./model-pool.ts";
import type { PackPictures } from "./pack-pictures.ts";
import type { PackVersion } from "./packs.ts";

/** Each worker holds all three text models. Further cores become threads of these workers. */
const WORKERS_MAX = 4;

/** Runs tasks with a partition's heads, and sends those along only once a worker has answered that it lacks them. */
function sending(learned: LearnedHeads | undefined) {
  let text: Promise<string> | undefined;
  return async <Result>(run: (heads: SentHeads | undefined) => Promise<Result | undefined>): Promise<Result> => {
    let result = await run(learned && { id: learned.id });
    while (result === undefined) {
      text ??= learned?.read();
      result = await run(learned && { id: learned.id, text: await text });
    }
    return result;
  };
}

export function createLocalModels(options: Partial<ModelSource> = {}): LocalModels {
  const workerCount = Math.min(WORKERS_MAX, availableParallelism());
  const pool = new ModelPool(options, workerCount);
  // Documents queue here, and queries bypass the queue. Allowing one more task than there are workers keeps every
  // worker busy.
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

  const pictures = new Map<string, PackPictures>();
  const checkPictures = async (pack: string): Promise<PackPictures> => {
    const ofPack = (await import("./pack-pictures.ts")).picturesOf(pack);
    pictures.set(pack, ofPack);
    return ofPack;
  };

  const withHeads = (heads?: LearnedHeads): Models => ({
    embeddingModel: modelId(embeddingModel),

    async prepare(pack, onProgress) {
      const { taxonomy } = await checkPack(pack);
      const { version: pictureVersion } = await checkPictures(pack);
      await pool.runtime(onProgress);
      const roles = (await heads?.roles()) ?? describeRoles(taxonomy);
      return { referencePattern: taxonomy.referencePattern, pictureVersion, roles };
    },

    async embed(texts) {
      const runtime = await pool.embeddingRuntime();
      const sections = texts.map((text) => splitSections(text));
      const embedded = await spread(sections.flat(), (section) => pool.run("embed", { ...runtime, section }));
      let next = 0;
      return sections.map((ofText) => ofText.flatMap(() => embedded[next++] ?? []));
    },

    embedQuery: async (query) => pool.run("embedQuery", { ...(await pool.embeddingRuntime()), query }),

    async label(text, packName, names) {
      const pack = packs.get(packName) ?? (await checkPack(packName));
      const runtime = await pool.runtime();
      const send = sending(heads);

      const read = (section: Section) => {
        const own = names?.filter(
          ({ span: [start] }) => start >= section.offset && start < section.offset + section.text.length,
        );
        return send((learned) => pool.run("read", { ...runtime, pack, learned, section, names: own }));
      };
      try {
        const mentions = (await spread(splitSections(text), read)).flat();
        const labels = await inTurn(() =>
          send((learned) => pool.run("conclude", { ...runtime, pack, learned, text, mentions })),
        );
        return { model: heads ? `${pack.model}+learned.${heads.id}` : pack.model, ...labels };
      } catch (error) {
        packs.delete(packName); // It may have been trained again.
        throw error;
      }
    },

    async describePicture(jpeg, pack) {
      const { version, kinds } = pictures.get(pack) ?? (await checkPictures(pack));
      const runtime = await pool.runtimeOf(pictureModel);
      const vector = await inTurn(() => pool.run("embedPicture", { ...runtime, jpeg }));
      return { model: version, ...kindsOfPicture(vector, kinds) };
    },

    close: () => pool.close(),
  });

  return {
    ...withHeads(),
    withHeads,
    async describe(pack) {
      const { model, taxonomy } = packs.get(pack) ?? (await checkPack(pack));
      return { version: model, taxonomy };
    },
    checkExamples: (pack, taxonomy, term) => pool.run("checkExamples", { pack, taxonomy, term }),
    train: (training) => inTurn(async () => pool.run("learn", { ...(await pool.runtime()), ...training })),
  };
}
