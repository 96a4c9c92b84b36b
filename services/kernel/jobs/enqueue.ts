import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { type Reads, subtree, withReads } from "../../../domain/kernel/access/reads.ts";
import { correlatedBy, type Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { jobIdAt, jobPath, type Placement } from "../../../domain/kernel/job/job.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import { ADMIN_PARTITION, DEFAULT_PARTITION, parseSegment, partitionOf } from "../../../domain/kernel/path.ts";
import { queue as queueKind, queuePath } from "../../../domain/kernel/queue/queue.ts";
import type { Core } from "../core.ts";
import { asJson } from "./failures.ts";
import { type JobType, parseInput } from "./job-type.ts";
import { isOwnJobType } from "./own-ids.ts";

export type EnqueueOptions = Readonly<{
  /** The partition in which the job runs. Default: `default`. */
  partition?: string;
  /** The job's id. If a job with this id exists, it is returned, so a resend is safe. Default: a new id. */
  id?: string;
  /** Overrides the queue of the job's definition. */
  queue?: string;
  /** Overrides the priority of the job's definition. */
  priority?: number;
  /** How long to wait before the job can start, in milliseconds. */
  delayMs?: number;
}>;

const correlated = (origin: Origin): Origin => (origin.correlation ? origin : correlatedBy(origin, randomUUID()));

/**
 * Validates the input, and returns its concurrency key. If the definition's own code throws on the input, that also
 * counts as a validation failure.
 */
function concurrencyKeyOf(definition: JobType, input: unknown): string | undefined {
  try {
    const parsed = parseInput(definition, input);
    return definition.concurrencyKey?.(parsed);
  } catch (error) {
    if (error instanceof HeddleError) throw error;
    const message = `The input does not fit ${definition.name}: ${messageOf(error)}`;
    throw new HeddleError("ValidationFailed", message, { cause: error });
  }
}

/** Built-in jobs read a partition's documents without a mesh to track that, so their reads are declared here. */
const unseenReads = (jobType: string, partition: string): Reads =>
  isOwnJobType(jobType) && partition !== ADMIN_PARTITION ? [subtree(`${partition}/_Ingest`)] : [];

/** This is well below a host's slot count, so that short jobs still start in the same append as their enqueue. */
const ENQUEUES_AT_ONCE = 32;

export class Enqueuer {
  readonly #host: Core;
  readonly #knownQueues = new LRUCache<string, true>({ max: 10_000 });

  constructor(host: Core) {
    this.#host = host;
  }

  /**
   * Resolves with the job's path once it is durable. The caller needs Execute on the queue, or on the node `about` if
   * that is given.
   */
  async enqueue(
    definition: JobType,
    input: unknown,
    options: EnqueueOptions & Readonly<{ parent?: string }>,
    caller: Origin,
    about?: string,
  ): Promise<string> {
    const { streams, clock, dispatcher } = this.#host;
    const { id, delayMs } = options;
    if (delayMs !== undefined && !Number.isFinite(delayMs)) {
      throw new HeddleError("InvalidArgument", "A job's delay must be a finite number of milliseconds.");
    }
    if (options.priority !== undefined && !Number.isSafeInteger(options.priority)) {
      throw new HeddleError("InvalidArgument", "A job's priority must be a whole number.");
    }
    const partition =
      options.partition === undefined ? DEFAULT_PARTITION : parseSegment(options.partition, "partition");
    const path = jobPath(partition, id === undefined ? jobIdAt(clock.now(), randomUUID()) : parseSegment(id, "job id"));
    const placement = this.#placementFor(definition, input, options);
    const dueMs = delayMs === undefined ? undefined : clock.now() + delayMs;
    const reads = withReads(caller.reads?.entries, about ? [about] : unseenReads(definition.name, partition));
    const command = { type: "Enqueue", placement, input: asJson(input, "A job's input"), dueMs, reads } as const;
    const origin = correlated(caller);

    const queue = queuePath(partition, placement.queue);
    await this.#host.access.require(origin, "Execute", about ?? queue);
    if (!this.#knownQueues.has(queue)) await this.#ensureQueue(queue, origin);
    const enqueued = streams.execute(jobKind, path, command, origin, "likelyNew");
    if (dueMs === undefined) dispatcher?.offerNew(path, placement, origin);
    await enqueued;
    return path;
  }

  /** Enqueues no job unless every input is valid. With an `id`, the job at index n gets the id `ID-n`. */
  async enqueueAll(
    definition: JobType,
    inputs: readonly unknown[],
    options: EnqueueOptions & Readonly<{ parent?: string }>,
    caller: Origin,
  ): Promise<readonly string[]> {
    for (const input of inputs) concurrencyKeyOf(definition, asJson(input, "A job's input"));
    const origin = correlated(caller);
    const optionsAt = (index: number) =>
      options.id === undefined ? options : { ...options, id: `${options.id}-${index}` };
    return pLimit(ENQUEUES_AT_ONCE).map(inputs, (input, index) =>
      this.enqueue(definition, input, optionsAt(index), origin),
    );
  }

  /**
   * Enqueues without an access check or a definition. Process managers use it, as their host may lack the job's code.
   */
  async enqueuePlaced(path: string, placement: Placement, input: Json | undefined, origin: Origin): Promise<void> {
    await this.#ensureQueue(queuePath(partitionOf(path), placement.queue), origin);
    const reads = origin.reads?.entries;
    await this.#host.streams.execute(jobKind, path, { type: "Enqueue", placement, input, reads }, origin, "likelyNew");
  }

  /** A queue is shared, so its history does not name the cause of whichever job came first. */
  async #ensureQueue(queue: string, { actor }: Origin): Promise<void> {
    await this.#host.streams.execute(queueKind, queue, { type: "Use" }, { actor });
    this.#knownQueues.set(queue, true);
  }

  #placementFor(definition: JobType, input: unknown, options: EnqueueOptions & { parent?: string }): Placement {
    const { isSoleHost, dispatcher, jobTypes } = this.#host;
    if (isSoleHost && dispatcher && !jobTypes.has(definition.name)) {
      throw new HeddleError("InvalidArgument", `Nothing would run ${definition.name}. Pass it to openMesh in "jobs".`);
    }
    const concurrencyKey = concurrencyKeyOf(definition, input);
    return {
      jobType: definition.name,
      queue: options.queue === undefined ? definition.queue : parseSegment(options.queue, "queue name"),
      priority: (options.priority ?? definition.priority) || undefined,
      concurrencyKey,
      requires: definition.requires,
      parent: options.parent,
    };
  }
}
