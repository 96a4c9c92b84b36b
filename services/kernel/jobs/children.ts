import { readsOf } from "../../../domain/kernel/access/reads.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { endOf, hasEnded, type Job, jobPath } from "../../../domain/kernel/job/job.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import type { Kernel } from "../kernel.ts";
import type { Head } from "../streams/head.ts";
import type { Calls } from "./calls.ts";
import type { EnqueueOptions } from "./enqueue.ts";
import { awaitedLater, resultOf } from "./failures.ts";
import type { JobType } from "./job-type.ts";
import { isOwnJobType, ownJobId, requireCallersId } from "./own-ids.ts";
import type { RunningJob } from "./running-job.ts";

export type ChildJob<Result> = Readonly<{
  path: string;
  /** Parks the parent until the child ends. Throws `JobFailed` unless it succeeded. */
  result(): Promise<Result>;
}>;

export type SpawnOptions = Omit<EnqueueOptions, "partition">;

type Parent = RunningJob & Readonly<{ calls: Calls }>;

/** The jobs that one invocation spawns. */
export class Children {
  readonly #host: Kernel;
  readonly #invocation: Parent;
  readonly #unheard = new Set<string>();

  constructor(host: Kernel, invocation: Parent) {
    this.#host = host;
    this.#invocation = invocation;
  }

  /** Whether the handler has spawned a child whose outcome it has not seen. */
  get areUnheard(): boolean {
    return this.#unheard.size > 0;
  }

  async spawn<Result>(
    name: string,
    definition: JobType,
    input: unknown,
    options: SpawnOptions,
  ): Promise<ChildJob<Result>> {
    const path = await this.#invocation.calls.repeatable(name, () => this.#enqueue(name, definition, input, options));
    this.#unheard.add(name);
    let heard: Promise<Result> | undefined;
    let hasResult = false;
    const hear = () =>
      this.#resultOf<Result>(name, path).then(
        (result) => {
          hasResult = true;
          return result;
        },
        (error) => {
          heard = undefined; // Someone may retry the child, and the handler may ask again.
          throw error;
        },
      );
    return {
      path,
      result: () => {
        if (!hasResult) this.#invocation.calls.refuseInsideStep(name);
        heard ??= awaitedLater(hear());
        return heard;
      },
    };
  }

  async spawnAll(name: string, definition: JobType, inputs: readonly unknown[], options: SpawnOptions) {
    const invocation = this.#invocation;
    await invocation.calls.step(name, async () => {
      await this.#host.enqueuer.enqueueAll(
        definition,
        inputs,
        this.#childOptions(name, definition, options),
        invocation.origin,
      );
    });
    this.#unheard.add(name);
  }

  async awaitAllBut(name: string, atMost: number): Promise<{ failed: number }> {
    const outcome = await this.#invocation.calls.wait(name, async () => ({ name, any: [{ childrenAtMost: atMost }] }));
    if (atMost === 0) this.#unheard.clear();
    return { failed: Number(outcome?.value) };
  }

  async #enqueue(name: string, definition: JobType, input: unknown, options: SpawnOptions): Promise<string> {
    const { enqueuer, streams } = this.#host;
    const child = this.#childOptions(name, definition, options);
    try {
      return await enqueuer.enqueue(definition, input, child, this.#invocation.origin);
    } catch (error) {
      // A child that an earlier run spawned stays valid, even if the launcher's rights or its schema have changed.
      const path = jobPath(child.partition, child.id);
      const earlier = this.#invocation.job.epoch > 1 ? (await streams.read(jobKind, path)).state : null;
      if (earlier?.parent === child.parent && earlier.jobType === definition.name) return path;
      throw error;
    }
  }

  #childOptions(name: string, definition: JobType, options: SpawnOptions) {
    if (!isOwnJobType(definition.name)) requireCallersId(options.id);
    const parent = this.#invocation.path;
    return { ...options, id: options.id ?? ownJobId(parent, name), parent, partition: partitionOf(parent) };
  }

  /**
   * Reads a child, and adds the child's reads to the parent's. A child with a caller-chosen id may belong to another
   * identity, in which case access is checked.
   */
  async #read(path: string): Promise<Head<Job>> {
    const { access, streams } = this.#host;
    const { origin } = this.#invocation;
    const head = await streams.read(jobKind, path);
    if (head.created?.actor !== origin.actor) return access.view(origin, path, head);
    if (head.state) origin.reads?.add(readsOf(path, head.state));
    return head;
  }

  #resultOf<Result>(name: string, path: string): Promise<Result> {
    const look = async () => {
      const { state, revision } = await this.#read(path);
      if (state && hasEnded(state)) return { result: resultOf<Result>(path, state) };
      // The child may be retried before the parent checks again, so each wait needs a new name.
      return { wait: { name: `${path}@${revision}`, any: endOf(path) } };
    };
    const reread = async () => {
      const { state } = await this.#read(path);
      if (!state) throw new HeddleError("NodeNotFound", `There is no job at ${path}.`);
      return resultOf<Result>(path, state);
    };
    return this.#invocation.calls
      .stepWhenReady<Result>(`${name}: child's result`, { look, reread, subject: path })
      .finally(() => this.#unheard.delete(name));
  }
}
