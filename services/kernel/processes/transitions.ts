import { LRUCache } from "lru-cache";
import { type DomainEvent, type Fold, present } from "../../../domain/kernel/decider.ts";
import type { Transition } from "../../../domain/kernel/process-manager.ts";
import type { EventLog, StoredRecord } from "../ports/event-log.ts";
import { advance, EMPTY, type Head, replay } from "../streams/head.ts";
import { decode, readStream } from "../streams/records.ts";

const STREAMS_MAX = 5_000;
const WEIGHT_MAX = 16_000_000;

/** Folds streams up to a given event. The writers' cache cannot be used for this, because it holds later states. */
export class Transitions {
  readonly #log: EventLog;
  readonly #heads = new LRUCache<string, Head<unknown>>({
    max: STREAMS_MAX,
    maxSize: WEIGHT_MAX,
    sizeCalculation: ({ weight }) => Math.min(weight, WEIGHT_MAX / 16),
  });

  constructor(log: EventLog) {
    this.#log = log;
  }

  async at(fold: Fold<unknown, DomainEvent>, record: StoredRecord): Promise<Transition<unknown, DomainEvent>> {
    const recorded = decode(record);
    const before = await this.#headBefore(fold, record);
    const after = advance(fold, before, record.stream, record, recorded.envelope);
    this.#heads.set(record.stream, after);
    const states = { before: present(fold, before.state), after: present(fold, after.state) };
    return { ...recorded, ...states, created: after.created ?? recorded.envelope };
  }

  async #headBefore(fold: Fold<unknown, DomainEvent>, { stream, revision }: StoredRecord): Promise<Head<unknown>> {
    const cached = this.#heads.get(stream);
    let head = cached && cached.revision < revision ? cached : EMPTY;
    if (head.revision + 1 === revision) return head;
    for await (const earlier of readStream(this.#log, stream, head.revision + 1)) {
      if (earlier.revision >= revision) break;
      head = replay(fold, head, earlier);
    }
    return head;
  }
}
