import { z } from "zod";
import { bindingPath, storageBinding } from "../../domain/binding/binding.ts";
import { collectionPath, document, needsWork, type Source, type Tools } from "../../domain/document/document.ts";
import { HeddleError } from "../../domain/errors.ts";
import { jobPath } from "../../domain/job/job.ts";
import { partitionOf } from "../../domain/path.ts";
import type { Host } from "../host.ts";
import type { JobContext } from "../jobs/context.ts";
import type { ContainerReader } from "../ports/storage.ts";

export const INGEST_QUEUE = "builds";

/** What every job of one ingest run is told. It holds no document's content. */
export const runInput = z.object({ binding: z.string(), run: z.int(), pack: z.string() });
export type RunInput = z.infer<typeof runInput>;

export const documentInput = runInput.extend({ sha256: z.string(), depth: z.int() });
export type DocumentInput = z.infer<typeof documentInput>;

export const ingestJobId = (binding: string, run: number): string => `ingest-${binding}-${run}`;

/** One ingest run, as one of its jobs sees it. */
export class Run {
  readonly collection: string;
  readonly tools: Tools;
  readonly #host: Host;
  readonly #job: JobContext;
  readonly #input: RunInput;

  constructor(host: Host, job: JobContext, { binding, run, pack }: RunInput) {
    this.#host = host;
    this.#job = job;
    this.#input = { binding, run, pack };
    this.collection = collectionPath(partitionOf(job.path), binding);
    this.tools = { extractor: host.extractor.version, pack, embeddingModel: host.models.embeddingModel };
  }

  async container(): Promise<ContainerReader> {
    const path = bindingPath(this.#input.binding);
    const { state } = await this.#host.streams.read(storageBinding, path);
    if (!state) throw new HeddleError("NodeNotFound", `There is no storage binding at ${path}.`);
    return this.#host.storage.open(state.container);
  }

  /**
   * Notes where these bytes were met, and claims their document for a job of this run unless it is claimed or done.
   * All who meet the same bytes name the same job, so whoever outlives a crash can enqueue it, and only one exists.
   */
  async meet(sha256: string, source: Source, depth: number): Promise<void> {
    const { binding, run } = this.#input;
    const { path: metBy, origin } = this.#job;
    const id = `read-${binding}-${run}-${sha256}`;
    const claim = { job: jobPath(partitionOf(metBy), id), run };
    const command = { type: "Claim", claim, source, tools: this.tools } as const;
    const path = `${this.collection}/${sha256}`;
    const { head } = await this.#host.streams.execute(document, path, command, origin, "likelyNew");
    if (head.state?.run !== run || !needsWork(head.state, this.tools) || this.#spawned.has(id)) return;
    this.#spawned.add(id);
    const { ingestion } = this.#host;
    await this.#job.spawn(id, ingestion.readDocument, { ...this.#input, sha256, depth }, { id });
    ingestion.note({ type: "found", binding, sha256 });
  }

  readonly #spawned = new Set<string>();
}
