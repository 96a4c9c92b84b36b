import type { Evaluation } from "../../../domain/documents/labelling/evaluation.ts";
import type { DownloadProgress } from "../../../services/documents/ports/models.ts";
import { descriptionModel } from "./catalogue.ts";
import { ModelPool } from "./model-pool.ts";
import { lacksPictureVectors } from "./pack-pictures.ts";
import type { Trained } from "./pack-tasks.ts";
import { loadPack } from "./packs.ts";
import type { Runtime } from "./worker.ts";

type OnProgress = (progress: DownloadProgress) => void;

/** Trains a pack's heads from its examples, with a fixed seed, and embeds its kinds of pictures. */
export const trainPack = (pack: string, onProgress?: OnProgress): Promise<Trained> =>
  withWorker(pack, onProgress, async (pool, runtime) => {
    if (lacksPictureVectors(loadPack(pack))) {
      await pool.run("trainPictures", { ...(await pool.runtimeOf(descriptionModel, onProgress)), pack });
    }
    return pool.run("train", { ...runtime, pack });
  });

/** Precision and recall for each label, on a folder of labelled examples. Default: the pack's held-out examples. */
export const evaluatePack = (pack: string, folder?: string, onProgress?: OnProgress): Promise<Evaluation> =>
  withWorker(pack, onProgress, (pool, runtime) => pool.run("evaluate", { ...runtime, pack, folder }));

async function withWorker<Result>(
  pack: string,
  onProgress: OnProgress | undefined,
  work: (pool: ModelPool, runtime: Runtime) => Promise<Result>,
): Promise<Result> {
  loadPack(pack); // A bad pack is refused before anything is downloaded.
  const pool = new ModelPool({}, 1);
  try {
    return await work(pool, await pool.runtime(onProgress));
  } finally {
    await pool.close();
  }
}
