import {
  type Instance,
  type InstanceEvent,
  instance as instanceKind,
} from "../../../domain/kernel/instance/instance.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { evolveSummary, hasEnded, type JobEvent, type JobSummary } from "../../../domain/kernel/job/job.ts";
import { newQueue, type Queue, type QueueEvent, queue as queueKind } from "../../../domain/kernel/queue/queue.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import { eventOf, pathOf } from "../streams/records.ts";

export type BacklogSnapshot = Readonly<{
  jobs: readonly (readonly [string, JobSummary])[];
  queues: readonly (readonly [string, Queue])[];
  failedChildren: readonly (readonly [string, number])[];
  instances: readonly (readonly [string, Instance])[];
}>;

/** `job` is the state after the change, and may have ended. `event` is undefined for a job from a snapshot. */
export type BacklogListener = (path: string, job: JobSummary, event: JobEvent | undefined) => void;

const JOB_PREFIX = `${jobKind.category}-`;
const QUEUE_PREFIX = `${queueKind.category}-`;
export const INSTANCE_PREFIX = `${instanceKind.category}-`;
const NONE: ReadonlySet<string> = new Set();

/**
 * The queues, instances and unfinished jobs, folded from the log. Every host builds the same backlog, in the same
 * order.
 */
export class Backlog {
  readonly #jobs = new Map<string, JobSummary>();
  readonly #queues = new Map<string, Queue>();
  readonly #instances = new Map<string, Instance>();
  readonly #children = new Map<string, Set<string>>();
  readonly #failedChildren = new Map<string, number>();
  readonly #listener: BacklogListener;

  constructor(listener: BacklogListener) {
    this.#listener = listener;
  }

  get size(): number {
    return this.#jobs.size;
  }

  job(path: string): JobSummary | undefined {
    return this.#jobs.get(path);
  }

  jobs(): Iterable<readonly [string, JobSummary]> {
    return this.#jobs;
  }

  instances(): Iterable<Instance> {
    return this.#instances.values();
  }

  queue(path: string): Queue {
    return this.#queues.get(path) ?? newQueue(path);
  }

  unfinishedChildren(parent: string): ReadonlySet<string> {
    return this.#children.get(parent) ?? NONE;
  }

  failedChildren(parent: string): number {
    return this.#failedChildren.get(parent) ?? 0;
  }

  apply(record: StoredRecord): void {
    if (record.stream.startsWith(JOB_PREFIX)) {
      const path = pathOf(record.stream);
      const event = eventOf<JobEvent>(record);
      const job = evolveSummary(this.#jobs.get(path) ?? null, event);
      if (job) this.#put(path, job, event);
    } else if (record.stream.startsWith(QUEUE_PREFIX)) {
      const path = pathOf(record.stream);
      this.#queues.set(path, queueKind.evolve(this.queue(path), eventOf<QueueEvent>(record)) ?? newQueue(path));
    } else if (record.stream.startsWith(INSTANCE_PREFIX)) {
      const instance = instanceKind.evolve(null, eventOf<InstanceEvent>(record));
      if (instance) this.#instances.set(record.stream, instance);
      else this.#instances.delete(record.stream);
    }
  }

  snapshot(): BacklogSnapshot {
    return {
      jobs: [...this.#jobs],
      queues: [...this.#queues],
      failedChildren: [...this.#failedChildren],
      instances: [...this.#instances],
    };
  }

  restore({ jobs, queues, failedChildren, instances }: BacklogSnapshot): void {
    for (const [stream, instance] of instances) this.#instances.set(stream, instance);
    for (const [path, queue] of queues) this.#queues.set(path, queue);
    for (const [path, count] of failedChildren) this.#failedChildren.set(path, count);
    for (const [path, job] of jobs) this.#put(path, job, undefined);
  }

  #put(path: string, job: JobSummary, event: JobEvent | undefined): void {
    if (hasEnded(job)) this.#jobs.delete(path);
    else this.#jobs.set(path, job);
    // Keep the count for a job that did not succeed, because a retry of that job needs it again.
    if (job.status === "succeeded") this.#failedChildren.delete(path);
    if (job.parent !== undefined) this.#trackChild(job.parent, path, job, event);
    this.#listener(path, job, event);
  }

  #trackChild(parent: string, path: string, child: JobSummary, event: JobEvent | undefined): void {
    const siblings = this.#children.get(parent) ?? new Set();
    if (!hasEnded(child)) this.#children.set(parent, siblings.add(path));
    else if (siblings.delete(path) && siblings.size === 0) this.#children.delete(parent);

    const failed = this.failedChildren(parent);
    if (event?.type === "JobRetried" && failed > 0) this.#failedChildren.set(parent, failed - 1);
    if (hasEnded(child) && child.status !== "succeeded") this.#failedChildren.set(parent, failed + 1);
  }
}
