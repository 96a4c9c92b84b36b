import pLimit, { type LimitFunction } from "p-limit";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import { type ArtifactEvent, nextForgotten } from "../../../domain/workflow/correlation/correlation.ts";
import { correlation as correlationKind } from "../../../domain/workflow/correlation/decider.ts";
import { seenId, seenPath } from "../../../domain/workflow/correlation/seen.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import type { Kernel } from "../../kernel/kernel.ts";

type Publication = Readonly<{ path: string; artifact: string; event: ArtifactEvent; origin: Origin }>;

/** Records each event on its artifact's node once, however late it is sent again. */
export class Publisher {
  readonly #streams: Kernel["streams"];
  /** One queue per path. Two publications that noted the same id at the same time would make each other retry. */
  readonly #queues = new Map<string, { inTurn: LimitFunction; waiting: number }>();

  constructor({ streams }: Kernel) {
    this.#streams = streams;
  }

  async publish(publication: Publication): Promise<void> {
    if (await this.#record(publication)) return;
    const queue = this.#queues.get(publication.path) ?? { inTurn: pLimit(1), waiting: 0 };
    this.#queues.set(publication.path, queue);
    queue.waiting++;
    try {
      await queue.inTurn(() => this.#recordBeyondState(publication));
    } finally {
      if (--queue.waiting === 0) this.#queues.delete(publication.path);
    }
  }

  /** Returns false if the event would push an id other than `noted` out of the state. */
  async #record({ path, artifact, event, origin }: Publication, noted?: string): Promise<boolean> {
    const command = { type: "Record", artifact, event, reads: origin.reads?.entries, noted } as const;
    try {
      await this.#streams.execute(correlationKind, path, command, origin);
      return true;
    } catch (error) {
      if (hasCode(error, "Conflict")) return false;
      throw error;
    }
  }

  /**
   * Stores an id in its own node before it leaves the state, so that every recorded id is in one place or the other.
   */
  async #recordBeyondState(publication: Publication): Promise<void> {
    const [streams, { path, event, origin }] = [this.#streams, publication];
    for (;;) {
      const id = nextForgotten((await streams.read(correlationKind, path)).state);
      if ((await streams.read(seenId, seenPath(path, derivedId(event.id)))).state) return;
      if (id !== undefined) await streams.execute(seenId, seenPath(path, derivedId(id)), { id }, origin, "likelyNew");
      if (await this.#record(publication, id)) return;
    }
  }
}
