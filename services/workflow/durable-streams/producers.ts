import { hash } from "node:crypto";
import pLimit from "p-limit";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import {
  durableItems,
  KEYS_KEPT,
  keyNote,
  keyNotePath,
  sequenceOfKey,
} from "../../../domain/workflow/durable-stream/items.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { requireOwnerNotDeleted } from "../../kernel/nodes/create.ts";
import { itemsAfter } from "./items.ts";
import { type Turn, Turns } from "./turns.ts";

export type Appended = Readonly<{
  sequence: number;
  /** An item with this key was there already, and nothing was added. */
  isRepeat: boolean;
}>;

/** Appends to durable streams. */
export class Producers {
  readonly #host: Kernel;
  /** More concurrent appends would push each other's keys out of the state, forcing each to scan the others' items. */
  readonly #limitKeyed = pLimit(KEYS_KEPT / 2);
  readonly #checks = new Map<string, Promise<void>>();
  readonly #turns = new Turns();

  constructor(host: Kernel) {
    this.#host = host;
  }

  async append(path: string, value: Json, key: string | undefined, origin: Origin): Promise<Appended> {
    await this.#checkOwner(path);
    if (key !== undefined) {
      const turn = this.#turns.next(path);
      return this.#limitKeyed(() => this.#appendOnce(path, value, key, origin, turn).finally(turn.pass));
    }
    const write = () => this.#host.streams.execute(durableItems, path, { type: "Append", value }, origin);
    const { head } = await (this.#turns.isAnyWaiting(path) ? this.#turns.next(path).take(write) : write());
    return { sequence: head.state?.last ?? 0, isRepeat: false };
  }

  /** Concurrent appends share one check, which keeps them in the order of their calls. */
  #checkOwner(path: string): Promise<void> {
    const check =
      this.#checks.get(path) ?? requireOwnerNotDeleted(this.#host, path).finally(() => this.#checks.delete(path));
    this.#checks.set(path, check);
    return check;
  }

  /** A crash after the note and before the item loses nothing: the next caller finds no item, and appends it. */
  async #appendOnce(path: string, value: Json, key: string, origin: Origin, turn: Turn): Promise<Appended> {
    const { streams } = this.#host;
    const after = (await streams.read(durableItems, path)).state?.last ?? 0;
    const note = await streams.execute(
      keyNote,
      keyNotePath(path, hash("sha256", key)),
      { type: "Note", after },
      origin,
      "likelyNew",
    );
    let absentThrough = note.head.state?.after ?? after;
    for (;;) {
      try {
        const command = { type: "AppendOnce", value, key, absentThrough } as const;
        const { head, events } = await turn.take(() => streams.execute(durableItems, path, command, origin));
        return { sequence: sequenceOfKey(head.state, key) ?? 0, isRepeat: events.length === 0 };
      } catch (error) {
        if (!hasCode(error, "Conflict")) throw error;
      }
      for await (const item of itemsAfter(this.#host, path, absentThrough)) {
        if (item.key === key) return { sequence: item.sequence, isRepeat: true };
        absentThrough = item.sequence;
      }
    }
  }
}
