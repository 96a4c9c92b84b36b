import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import envPaths from "env-paths";
import { HeddleError, hasCode, messageOf } from "../../../domain/kernel/errors.ts";
import type { DownloadProgress } from "../../../services/documents/ports/models.ts";
import { readSetting, type Setting } from "../../kernel/setting.ts";
import { builtFiles, filesOf, modelId, type PinnedModel, sizeInBytes } from "./catalogue.ts";

const HUB = "https://huggingface.co";

export const MODELS: Setting = {
  name: "HEDDLE_MODELS",
  topic: "Documents and models",
  meaning: "The folder that holds the [local models](../models.md).",
  details: "It may be read-only once `heddle models fetch` has filled it.",
  default:
    "`~/.cache/heddle/models` on Linux, `~/Library/Caches/heddle/models` on macOS, and " +
    "`%LOCALAPPDATA%\\heddle\\Cache\\models` on Windows",
};

export const MIRROR: Setting = {
  name: "HF_ENDPOINT",
  topic: "Documents and models",
  meaning: "A mirror of the Hugging Face hub, from which to download the local models.",
  default: `\`${HUB}\``,
};

/** The download's HTTP client reads these variables itself. */
export const PROXY: Setting = {
  name: "HTTPS_PROXY",
  topic: "Documents and models",
  meaning: "The proxy for downloading models.",
  details: "`HTTP_PROXY` and `NO_PROXY` apply too, with their usual meanings.",
};

export type ModelSource = Readonly<{
  /** Where built models are kept. Default: `HEDDLE_MODELS`, or the user's cache folder. */
  folder: string;
  /** The hub or a mirror of it. Default: `HF_ENDPOINT`, or huggingface.co. */
  endpoint: string;
}>;

export const defaultSource = (): ModelSource => ({
  folder: resolve(readSetting(MODELS) ?? join(envPaths("heddle", { suffix: "" }).cache, "models")),
  endpoint: readSetting(MIRROR) ?? HUB,
});

export type BuildOrder = Readonly<{ model: PinnedModel; downloads: string; target: string }>;

type Fetching = ModelSource &
  Readonly<{
    build: (order: BuildOrder) => Promise<void>;
    onProgress: (progress: DownloadProgress) => void;
    signal: AbortSignal;
  }>;

export const isBuilt = (model: PinnedModel, folder: string): boolean =>
  (model.tokenizer ? Object.values(builtFiles) : [builtFiles.graph]).every((file) => existsSync(join(folder, file)));

/**
 * Returns the folder of a built model, and downloads it if needed. An existing model is only read, so the cache may be
 * on a read-only disk.
 */
export async function ensureModel(model: PinnedModel, fetching: Fetching): Promise<string> {
  const folder = join(fetching.folder, modelId(model));
  if (isBuilt(model, folder)) return folder;
  try {
    await mkdir(fetching.folder, { recursive: true });
    const unlock = await lock(folder, fetching.signal);
    try {
      if (!isBuilt(model, folder)) await fetchAndBuild(model, folder, fetching);
    } finally {
      await unlock().catch(() => {}); // Fails only if the lock was taken over, and so is not ours to remove.
    }
    return folder;
  } catch (error) {
    fetching.signal.throwIfAborted();
    const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : "";
    throw new HeddleError(
      "Unavailable",
      `Could not fetch ${model.repository} from ${new URL(fetching.endpoint).host} into ${fetching.folder}: ` +
        `${messageOf(error)}${cause}. Run the command again to resume. Behind a proxy, set HTTPS_PROXY; for a ` +
        "mirror, HF_ENDPOINT. With no network, set HEDDLE_MODELS to a folder that heddle models fetch has filled.",
      { cause: error },
    );
  }
}

/** Waits for another process that is downloading. The lock of a killed process expires after ten seconds. */
async function lock(folder: string, signal: AbortSignal): Promise<() => Promise<void>> {
  const { default: lockfile } = await import("proper-lockfile");
  for (;;) {
    try {
      // If two processes ever write at once, the hash check rejects the result.
      return await lockfile.lock(folder, { realpath: false, stale: 10_000, update: 1_000, onCompromised: () => {} });
    } catch (error) {
      if (!hasCode(error, "ELOCKED")) throw error;
      await sleep(200, undefined, { signal });
    }
  }
}

async function fetchAndBuild(model: PinnedModel, folder: string, fetching: Fetching): Promise<void> {
  const { download } = await import("./download.ts");
  const downloads = `${folder}.partial`;
  const target = join(downloads, `built-${process.pid}`);
  await mkdir(target, { recursive: true });
  const totalBytes = filesOf(model).reduce((sum, file) => sum + sizeInBytes(file), 0);
  let doneBytes = 0;
  for (const file of filesOf(model)) {
    await download({
      url: `${fetching.endpoint.replace(/\/+$/, "")}/${model.repository}/resolve/${model.revision}/${file.name}`,
      file,
      path: join(downloads, file.name),
      signal: fetching.signal,
      onProgress: (bytes) =>
        fetching.onProgress({ model: model.repository, receivedBytes: doneBytes + bytes, totalBytes }),
    });
    doneBytes += sizeInBytes(file);
  }
  await fetching.build({ model, downloads, target });
  await rm(folder, { recursive: true, force: true });
  await rename(target, folder);
  await rm(downloads, { recursive: true, force: true });
}
