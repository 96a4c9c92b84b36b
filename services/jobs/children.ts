import { readsOf } from "../../domain/access/reads.ts";
import { job as jobKind } from "../../domain/job/decider.ts";
import { endOf, hasEnded, type Job } from "../../domain/job/job.ts";
import { partitionOf } from "../../domain/path.ts";
import type { Host } from "../host.ts";
import type { Head } from "../streams/head.ts";
import type { JobDefinition } from "./definition.ts";
import type { EnqueueOptions } from "./enqueue.ts";
import { resultOf } from "./failures.ts";
import type { Invocation } from "./invocation.ts";
import { isOwnJobType, ownJobId, requireCallersId } from "./own-ids.ts";

export type ChildJob<Result> = Readonly<{
  path: string;
  /** Parks the parent until the child ends. Throws `JobFailed` unless it succeeded. */
  result(): Promise<Result>;
}>;

export type SpawnOptions = Omit<EnqueueOptions, "partition">;

/** The jobs that one invocation spawns. */
export class Children {
  readonly #host: Host;
  readonly #invocation: Invocation;
  readonly #unheard = new Set<string>();

  constructor(host: Host, invocation: Invocation) {
    this.#host = host;
    this.#invocation = invocation;
  }

  /** Whether the handler has spawned any of whose end it has not learnt. */
  get areUnheard(): boolean {
    return this.#unheard.size > 0;
  }

  async spawn<Result>(
    name: string,
    definition: JobDefinition,
    input: unknown,
    options: SpawnOptions,
  ): Promise<ChildJob<Result>> {
    const invocation = this.#invocation;
    invocation.useName(name);
    const path = await invocation.keepRunning(() =>
      this.#host.enqueuer.enqueue(definition, input, this.#asChild(name, definition, options), invocation.origin),
    );
    this.#unheard.add(name);
    return { path, result: () => this.#resultOf(name, path) };
  }

  async spawnAll(name: string, definition: JobDefinition, inputs: readonly unknown[], options: SpawnOptions) {
    const invocation = this.#invocation;
    await invocation.step(name, async () => {
      await this.#host.enqueuer.enqueueAll(
        definition,
        inputs,
        this.#asChild(name, definition, options),
        invocation.origin,
      );
    });
    this.#unheard.add(name);
  }

  async awaitAllBut(name: string, atMost: number): Promise<{ failed: number }> {
    const outcome = await this.#invocation.wait({ name, any: [{ childrenAtMost: atMost }] });
    if (atMost === 0) this.#unheard.clear();
    return { failed: Number(outcome?.value) };
  }

  #asChild(name: string, definition: JobDefinition, options: SpawnOptions) {
    if (!isOwnJobType(definition.name)) requireCallersId(options.id);
    const parent = this.#invocation.path;
    return { ...options, id: options.id ?? ownJobId(parent, name), parent, partition: partitionOf(parent) };
  }

  /** The parent has then read all that its child has. A job under a given id may be somebody else's. */
  async #read(path: string): Promise<Head<Job>> {
    const { access, streams } = this.#host;
    const { origin } = this.#invocation;
    const head = await streams.read(jobKind, path);
    if (head.created?.actor !== origin.actor) return access.view(origin, path, head);
    if (head.state) origin.reads?.add(readsOf(path, head.state));
    return head;
  }

  async #resultOf<Result>(name: string, path: string): Promise<Result> {
    const { state, revision } = await this.#invocation.keepRunning(() => this.#read(path));
    if (state && hasEnded(state)) {
      this.#unheard.delete(name);
      return resultOf(path, state);
    }
    // The child is read afresh on resume, as it may have been retried. So this wait needs a name not used before.
    return this.#invocation.park({ name: `${path}@${revision}`, any: endOf(path) });
  }
}
