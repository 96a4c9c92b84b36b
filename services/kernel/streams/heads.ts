import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { DomainEvent, Fold } from "../../../domain/kernel/decider.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { EventLog, Position } from "../ports/event-log.ts";
import type { Warn } from "../ports/warn.ts";
import { EMPTY, type Head, replay } from "./head.ts";
import { hashOf, PAGE_RECORDS } from "./records.ts";
import { loadSnapshot, saveSnapshot } from "./snapshots.ts";

const CACHED_STREAMS_MAX = 10_000;
const CACHED_WEIGHT_MAX = 64_000_000;
const EVENTS_PER_SNAPSHOT = 500;

type Snapshot<State> = Head<State> & Readonly<{ savedBy?: string }>;

/** Finds the current state of streams cheaply: from a bounded cache, else a snapshot, plus the events since. */
export class Heads {
  readonly #log: EventLog;
  readonly #warn: Warn;
  readonly #onRead: (position: Position) => void;
  readonly #cache = new LRUCache<string, Head<unknown>>({
    max: CACHED_STREAMS_MAX,
    maxSize: CACHED_WEIGHT_MAX,
    // Patches replace as much as they add, so a long history overstates its state.
    sizeCalculation: ({ weight }) => Math.min(weight, CACHED_WEIGHT_MAX / 16),
  });
  readonly #saving = new Map<string, Promise<void>>();
  /** Marks the snapshots that this host has saved since it started, which its current code must have made. */
  readonly #id = randomUUID();

  constructor(log: EventLog, warn: Warn, onRead: (position: Position) => void) {
    this.#log = log;
    this.#warn = warn;
    this.#onRead = onRead;
  }

  /** Returns the cached head, which is stale if another host has written since. */
  cached<State>(stream: string): Head<State> | undefined {
    return this.#cache.get(stream) as Head<State> | undefined;
  }

  async current<State, Event extends DomainEvent>(fold: Fold<State, Event>, stream: string): Promise<Head<State>> {
    let head: Head<State> = this.cached(stream) ?? EMPTY;
    for (let pages = 1; ; pages++) {
      const page = await this.#log.read(stream, head.revision + 1, PAGE_RECORDS);
      for (const record of page) {
        if (record.revision !== head.revision + 1) {
          throw new HeddleError(
            "Damaged",
            `Event ${head.revision + 1} of ${stream} is missing. Run heddle audit verify.`,
          );
        }
        head = replay(fold, head, record);
        this.#onRead(record.position);
      }
      if (page.length < PAGE_RECORDS) break;
      // Most streams fit in one page, so they never need a snapshot lookup.
      if (pages === 1) head = await this.#skipAhead(fold, stream, head);
    }
    this.#keep(stream, head);
    return head;
  }

  written<State>(fold: Pick<Fold<State, never>, "isAtRest">, stream: string, before: Head<State>, after: Head<State>) {
    // Caching finished jobs would evict everything else, and keep them alive past the cheap minor garbage collections.
    if (after.state !== null && fold.isAtRest?.(after.state)) this.#cache.delete(stream);
    else this.#keep(stream, after);
    const era = ({ revision }: Head<unknown>) => Math.floor((revision + 1) / EVENTS_PER_SNAPSHOT);
    if (era(after) === era(before) || this.#saving.has(stream)) return;
    const saved = saveSnapshot(this.#log, stream, { ...after, savedBy: this.#id })
      .catch((error) => this.#warn(`No snapshot of ${stream} could be saved`, error))
      .finally(() => this.#saving.delete(stream));
    this.#saving.set(stream, saved);
  }

  async settled(): Promise<void> {
    await Promise.all(this.#saving.values());
  }

  #keep(stream: string, head: Head<unknown>): void {
    if (head.revision > (this.#cache.peek(stream) ?? EMPTY).revision) this.#cache.set(stream, head);
  }

  async #skipAhead<State>(fold: Fold<State, never>, stream: string, head: Head<State>): Promise<Head<State>> {
    const snapshot = await loadSnapshot<Snapshot<State>>(this.#log, stream);
    if (!snapshot || snapshot.revision <= head.revision) return head;
    const { state, savedBy } = snapshot;
    if (savedBy !== this.#id && state !== null && fold.trustsSnapshot?.(state, head.state) === false) return head;
    const [record] = await this.#log.read(stream, snapshot.revision, 1);
    return record && hashOf(stream, record.revision, record) === snapshot.hash ? snapshot : head;
  }
}
