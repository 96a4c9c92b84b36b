import { Observable, type Observer } from "rxjs";
import type { DomainEvent, Fold } from "../../../domain/kernel/decider.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { EventLog, StoredRecord } from "../ports/event-log.ts";
import { type Head, replay } from "./head.ts";
import { streamOf } from "./records.ts";
import type { Streams } from "./streams.ts";

type Listener = Observer<StoredRecord>;

/** Serves all of a host's live observers from one subscription to the log, which starts with the first of them. */
export class LiveFeed {
  readonly #log: EventLog;
  readonly #prefixes: readonly string[];
  readonly #streams: Streams;
  readonly #beforeDelivery: (records: readonly StoredRecord[]) => Promise<void>;
  readonly #listeners = new Map<string, Set<Listener>>();
  readonly #stop = new AbortController();
  #subscribed: Promise<void> | undefined;

  constructor(
    log: EventLog,
    prefixes: readonly string[],
    streams: Streams,
    beforeDelivery: (records: readonly StoredRecord[]) => Promise<void>,
  ) {
    this.#log = log;
    this.#prefixes = prefixes;
    this.#streams = streams;
    this.#beforeDelivery = beforeDelivery;
  }

  /** The stream's present state, and then its state after each later event. It completes when the host closes. */
  heads$<State, Event extends DomainEvent>(fold: Fold<State, Event>, path: string): Observable<Head<State>> {
    return new Observable((subscriber) => {
      let head: Head<State> | undefined;
      const early: StoredRecord[] = [];
      const next = (record: StoredRecord) => {
        if (!head) early.push(record);
        else if (record.revision > head.revision) {
          head = this.#streams.cachedAt<State>(record) ?? replay(fold, head, record);
          subscriber.next(head);
        }
      };
      const error = (cause: unknown) => subscriber.error(cause);
      subscriber.add(
        this.#listen(streamOf(fold.category, path), { next, error, complete: () => subscriber.complete() }),
      );
      // Listening begins before the read, so no event can fall between the two.
      this.#subscribe()
        .then(async () => {
          head = await this.#streams.read(fold, path);
          subscriber.next(head);
          for (const record of early.splice(0)) next(record);
        })
        .catch(error);
    });
  }

  close(): void {
    this.#stop.abort();
    for (const listener of this.#everyListener()) listener.complete();
  }

  #listen(stream: string, listener: Listener): () => void {
    const listeners = this.#listeners.get(stream) ?? new Set();
    this.#listeners.set(stream, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(stream);
    };
  }

  #everyListener(): readonly Listener[] {
    return [...this.#listeners.values()].flatMap((listeners) => [...listeners]);
  }

  #subscribe(): Promise<void> {
    if (this.#stop.signal.aborted) return Promise.reject(new HeddleError("Closed", "The mesh has been closed."));
    this.#subscribed ??= new Promise((confirm) => {
      this.#follow(confirm).catch((error) => {
        this.#subscribed = undefined;
        for (const listener of this.#everyListener()) listener.error(error);
      });
    });
    return this.#subscribed;
  }

  async #follow(confirm: () => void): Promise<void> {
    const batches = this.#log.follow({ prefixes: this.#prefixes, after: "end", signal: this.#stop.signal });
    for await (const { records } of batches) {
      confirm();
      if (this.#listeners.size === 0) continue;
      await this.#beforeDelivery(records);
      for (const record of records) {
        const listeners = this.#listeners.get(record.stream);
        if (!listeners) continue;
        this.#streams.saw(record.position);
        for (const listener of listeners) listener.next(record);
      }
    }
  }
}
