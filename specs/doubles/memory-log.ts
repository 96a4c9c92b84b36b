import {
  Backlog,
  checkAppend,
  checkPosition,
  checkPrefixes,
  checkRead,
  checkTruncate,
  closedError,
} from "../../adapters/kernel/event-log-rules.ts";
import type {
  AppendResult,
  Batch,
  EventLog,
  FollowOptions,
  NewRecord,
  StoredRecord,
} from "../../services/kernel/ports/event-log.ts";

/** The data that outlives a `MemoryLog`, as a file would. A record's position is its index in `all`, plus 1. */
export class MemoryStore {
  readonly all: StoredRecord[] = [];
  readonly streams = new Map<string, { records: StoredRecord[]; truncatedBefore: number }>();
}

/** An event log without timers or I/O, so each call takes effect immediately. */
export class MemoryLog implements EventLog {
  readonly store: MemoryStore;
  readonly #sleepers = new Set<() => void>();
  #isClosed = false;

  constructor(store = new MemoryStore()) {
    this.store = store;
  }

  async append(stream: string, expectedRevision: number, records: readonly NewRecord[]): Promise<AppendResult> {
    const kept = this.#stream(stream);
    checkAppend(stream, expectedRevision, records);
    const first = expectedRevision + 1;
    if (first === kept.records.length) {
      for (const record of records) {
        const stored = {
          ...record,
          stream,
          revision: kept.records.length,
          position: BigInt(this.store.all.length + 1),
        };
        kept.records.push(stored);
        this.store.all.push(stored);
      }
      this.store.streams.set(stream, kept);
      this.#wakeFollowers();
    } else if (records.some(({ id }, index) => kept.records[first + index]?.id !== id)) return { conflict: true };
    return { conflict: false, position: kept.records[expectedRevision + records.length].position };
  }

  async read(stream: string, from: number, limit: number): Promise<readonly StoredRecord[]> {
    const { records, truncatedBefore } = this.#stream(stream);
    checkRead(from, limit);
    const first = Math.max(from, truncatedBefore);
    return records.slice(first, first + limit);
  }

  async readLast(stream: string): Promise<StoredRecord | undefined> {
    return this.#stream(stream).records.at(-1);
  }

  async *follow({ prefixes, after, signal }: FollowOptions): AsyncGenerator<Batch> {
    if (this.#isClosed) throw closedError();
    const { all } = this.store;
    const endAtStart = all.length;
    checkPrefixes(prefixes);
    if (typeof after === "bigint") checkPosition(after, BigInt(endAtStart));
    let cursor = after === "start" ? 0 : after === "end" ? endAtStart : Number(after);
    let caughtUp = false;
    let wake = () => {};
    const wakeUp = () => wake();
    this.#sleepers.add(wakeUp);
    signal.addEventListener("abort", wakeUp);
    try {
      while (!this.#isClosed && !signal.aborted) {
        const backlog = new Backlog();
        while (cursor < all.length && !backlog.isFull) {
          const record = all[cursor++];
          if (prefixes.some((prefix) => record.stream.startsWith(prefix))) backlog.add(record);
        }
        if (backlog.isEmpty && caughtUp) await new Promise<void>((resolve) => (wake = resolve));
        else {
          caughtUp = cursor >= endAtStart;
          yield { records: backlog.take(), caughtUp };
        }
      }
    } finally {
      this.#sleepers.delete(wakeUp);
      signal.removeEventListener("abort", wakeUp);
    }
  }

  async truncate(stream: string, beforeRevision: number): Promise<void> {
    const kept = this.#stream(stream);
    checkTruncate(stream, beforeRevision, kept.records.at(-1));
    kept.truncatedBefore = Math.max(kept.truncatedBefore, beforeRevision);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#wakeFollowers();
  }

  #stream(name: string) {
    if (this.#isClosed) throw closedError();
    return this.store.streams.get(name) ?? { records: [], truncatedBefore: 0 };
  }

  #wakeFollowers(): void {
    for (const wakeUp of this.#sleepers) wakeUp();
  }
}
