import {
  bindingPath,
  detachedNotice,
  type StorageBinding,
  storageBinding,
} from "../../../domain/documents/binding/binding.ts";
import { collectionPath, document, needsWork, type Tools } from "../../../domain/documents/document/document.ts";
import type { Source } from "../../../domain/documents/document/state.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { jobPath } from "../../../domain/kernel/job/job.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import { FinalError } from "../../kernel/jobs/failures.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { IngestionHost } from "../host.ts";
import type { ContainerReader, Entry } from "../ports/storage.ts";
import { JOBS, type RunInput, runInput } from "./job-types.ts";
import { delegationsOf, holderOf } from "./overlap.ts";

/** Attachments are read down to this many levels. */
export const NESTING_MAX = 10;

export const ingestJobId = (binding: string, run: number): string => `_ingest-${binding}-${run}`;

export const prefixOf = (root: string): string => (root === "" ? "" : `${root}/`);

export async function bindingNamed(host: Kernel, name: string): Promise<StorageBinding> {
  const { state } = await host.streams.read(storageBinding, bindingPath(name));
  if (!state) throw new HeddleError("NodeNotFound", `No container is attached as ${name}.`);
  return state;
}

export async function attachedBinding(host: Kernel, name: string): Promise<StorageBinding> {
  const binding = await bindingNamed(host, name);
  if (binding.detachment) throw new HeddleError("Conflict", detachedNotice(name));
  return binding;
}

/** One ingest run, as one of its jobs sees it. */
export class Run {
  readonly input: RunInput;
  readonly collection: string;
  readonly tools: Tools;
  readonly origin: Origin;
  readonly #host: IngestionHost;
  readonly #job: JobContext;
  readonly #spawned = new Set<string>();
  #container: Promise<ContainerReader> | undefined;

  static async open(host: IngestionHost, job: JobContext, input: RunInput): Promise<Run> {
    return new Run(host, job, input, (await host.models.inJob(job)).embeddingModel);
  }

  private constructor(host: IngestionHost, job: JobContext, input: RunInput, embeddingModel: string) {
    const { binding, pack, referencePattern, pictureVersion } = input;
    this.#host = host;
    this.#job = job;
    this.input = runInput.parse(input);
    this.origin = job.origin;
    this.collection = collectionPath(partitionOf(job.path), binding);
    this.tools = {
      extractor: host.extractor.version,
      pack,
      referencePattern,
      pictureVersion,
      embeddingModel,
    };
  }

  container(): Promise<ContainerReader> {
    this.#container ??= attachedBinding(this.#host, this.input.binding).then(({ container }) =>
      this.#host.storage.open(container),
    );
    return this.#container;
  }

  /** Like the container's `list`, without the folders that belong to nested bindings. */
  async *list(root: string, after: string): AsyncGenerator<Entry> {
    const name = this.input.binding;
    const { given } = await delegationsOf(this.#host, { name, ...(await bindingNamed(this.#host, name)) });
    for await (const entry of (await this.container()).list(root, after)) if (!holderOf(given, entry.path)) yield entry;
  }

  /**
   * Records where these bytes were found, and claims their document for a job of this run unless it is already claimed
   * or done. The job's id is derived from the bytes, so any caller can enqueue it after a crash, and only one job
   * exists.
   */
  async meet(sha256: string, source: Source, depth: number): Promise<void> {
    const { binding, run } = this.input;
    const { streams, ingestion } = this.#host;
    const id = this.#jobId("read", sha256);
    const claim = { job: jobPath(partitionOf(this.collection), id), run };
    const command = { type: "Claim", claim, source, tools: this.tools } as const;
    const path = `${this.collection}/${sha256}`;
    const { head } = await streams.execute(document, path, command, this.origin, "likelyNew");
    // Checked after the write, so that a concurrent detach either sees this link or is noticed here.
    if ("file" in source && (await bindingNamed(this.#host, binding)).detachment) {
      await streams.execute(document, path, { type: "Unlink", file: source.file }, this.origin);
      throw new FinalError(detachedNotice(binding));
    }
    if (head.state?.job !== claim.job || !needsWork(head.state, this.tools) || !this.#isFirst(id)) return;
    ingestion.notes$.next({ type: "found", binding, sha256 });
    await this.#job.spawn(id, JOBS.readDocument, { ...this.input, sha256, depth }, { id });
  }

  /** Spawns a job to find the files outside the root that are named after this id. A run does so once for each id. */
  async discover(reference: string): Promise<void> {
    const referenceHash = derivedId(reference);
    const id = this.#jobId("find", referenceHash);
    if (this.#isFirst(id)) await this.#job.spawn(id, JOBS.discover, { ...this.input, referenceHash }, { id });
  }

  #jobId(task: "read" | "find", subject: string): string {
    const { binding, run, salt } = this.input;
    return `_${task}-${binding}-${run}-${salt === undefined ? subject : derivedId(salt, subject)}`;
  }

  #isFirst(id: string): boolean {
    return this.#spawned.size < this.#spawned.add(id).size;
  }
}
