import { availableParallelism } from "node:os";
import { pathToFileURL } from "node:url";
import { Tinypool } from "tinypool";
import { HeddleError, hasCode, messageOf } from "../../../domain/kernel/errors.ts";
import type { DownloadProgress } from "../../../services/documents/ports/models.ts";
import { requirePackages } from "../../kernel/optional-packages.ts";
import { workerFile } from "../../kernel/package-files.ts";
import { embeddingModel, gistModel, labellingModel, type PinnedModel } from "./catalogue.ts";
import { defaultSource, ensureModel, type ModelSource } from "./model-cache.ts";
import type * as worker from "./worker.ts";

type Tasks = typeof worker;
type OnProgress = (progress: DownloadProgress) => void;

export const MODEL_PACKAGES = ["onnxruntime-node", "protobufjs", "@faker-js/faker"];

function poolOf(workerCount: number): Tinypool {
  const pool = new Tinypool({
    filename: pathToFileURL(workerFile("documents/models/worker.js")).href,
    runtime: "child_process",
    serialization: "advanced",
    execArgv: [],
    env: Object.fromEntries(Object.entries(process.env).map(([name, value]) => [name, value ?? ""])),
    minThreads: 0,
    maxThreads: workerCount,
    idleTimeout: 10 * 60_000,
  });
  // An idle worker that dies fails no task, and the next task starts another worker.
  pool.on("error", () => {});
  return pool;
}

/**
 * Workers, started as they are needed, and the model files that they run. They are processes, because ONNX Runtime
 * aborts the whole process when a thread is stopped in the middle of a call.
 */
export class ModelPool {
  readonly #source: ModelSource;
  readonly #threads: number;
  readonly #workers: Tinypool;
  /**
   * A separate worker, so that a search does not wait behind the documents of an ingest. It starts when it is first
   * needed.
   */
  readonly #forQueries = poolOf(1);
  readonly #closing = new AbortController();
  readonly #folders = new Map<PinnedModel, Promise<string>>();
  readonly #listeners = new Set<OnProgress>();
  #longTasks = 0;
  #closed: Promise<void> | undefined;

  constructor(source: Partial<ModelSource>, workerCount: number) {
    this.#source = { ...defaultSource(), ...source };
    this.#threads = Math.min(8, Math.max(1, Math.floor(availableParallelism() / workerCount)));
    this.#workers = poolOf(workerCount);
  }

  async run<Name extends keyof Tasks>(
    name: Name,
    task: Parameters<Tasks[Name]>[0],
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    const isQuery = name === "embedQuery";
    if (!isQuery) this.#longTasks++;
    try {
      this.#closing.signal.throwIfAborted();
      return await (isQuery && this.#longTasks > 0 ? this.#forQueries : this.#workers).run(task, { name });
    } catch (error) {
      this.#closing.signal.throwIfAborted();
      const code = (["InvalidArgument", "Unavailable"] as const).find((known) => hasCode(error, known));
      if (code) throw new HeddleError(code, messageOf(error));
      throw new HeddleError("Unavailable", `A model worker failed: ${messageOf(error)}. Try again.`, { cause: error });
    } finally {
      if (!isQuery) this.#longTasks--;
    }
  }

  async embeddingRuntime() {
    return { searcher: await this.#folderOf(embeddingModel), threads: this.#threads };
  }

  runtime(onProgress?: OnProgress): Promise<worker.Runtime> {
    return this.#reporting(onProgress, async () => ({
      ...(await this.embeddingRuntime()),
      embedder: await this.#folderOf(gistModel),
      labeller: await this.#folderOf(labellingModel),
    }));
  }

  async runtimeOf(model: PinnedModel, onProgress?: OnProgress): Promise<worker.OneModel> {
    return { folder: await this.#reporting(onProgress, () => this.#folderOf(model)), threads: this.#threads };
  }

  close(): Promise<void> {
    this.#closing.abort(new HeddleError("Closed", "The models have been closed."));
    this.#closed ??= Promise.all([this.#workers.destroy(), this.#forQueries.destroy()]).then(
      async () => void (await Promise.allSettled(this.#folders.values())),
    );
    return this.#closed;
  }

  async #reporting<Result>(onProgress: OnProgress | undefined, fetch: () => Promise<Result>): Promise<Result> {
    if (onProgress) this.#listeners.add(onProgress);
    try {
      return await fetch();
    } finally {
      if (onProgress) this.#listeners.delete(onProgress);
    }
  }

  async #folderOf(model: PinnedModel): Promise<string> {
    if (!this.#folders.has(model)) requirePackages("Running local models", ...MODEL_PACKAGES);
    const folder =
      this.#folders.get(model) ??
      ensureModel(model, {
        ...this.#source,
        signal: this.#closing.signal,
        build: (order) => this.run("build", order),
        onProgress: (progress) => {
          for (const listener of this.#listeners) listener(progress);
        },
      }).catch((error) => {
        this.#folders.delete(model);
        throw error;
      });
    this.#folders.set(model, folder);
    return folder;
  }
}
