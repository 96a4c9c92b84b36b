import { setImmediate as nextTurn } from "node:timers/promises";
import {
  type AllStreamResolvedEvent,
  type AllStreamSubscription,
  type EventStoreDBClient,
  START,
  streamNameFilter,
} from "@eventstore/db-client";
import type { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Batch, FollowOptions, Position } from "../../../services/kernel/ports/event-log.ts";
import { Backlog, checkPosition, checkPrefixes } from "../event-log-rules.ts";
import type { Connection } from "./connection.ts";
import { asRefusal, pauseAfter, timeoutError } from "./failures.ts";
import { toRecord } from "./records.ts";

/** The server reports its progress after this many windows of 32 events. */
const WINDOWS_PER_CHECKPOINT = 32;

/**
 * Serves one call of `follow`. It fills a backlog from a filtered subscription to $all, which it renews when it ends.
 */
export class Follower {
  readonly #connection: Connection;
  readonly #prefix: string;
  readonly #options: FollowOptions;
  readonly #backlog = new Backlog();
  readonly #stopped = new AbortController();
  /** Every match up to this position has been delivered, or is in the backlog. */
  #cursor = 0n;
  /** The position of the latest known event. The cursor may instead be at a checkpoint, which need not be an event. */
  #lastEvent = 0n;
  #endAtStart: Position | undefined;
  #isCaughtUp = false;
  #refusal: HeddleError | undefined;
  #failures = 0;
  #subscription: AllStreamSubscription | undefined;
  #wake: (() => void) | undefined;

  constructor(connection: Connection, prefix: string, options: FollowOptions) {
    checkPrefixes(options.prefixes);
    this.#connection = connection;
    this.#prefix = prefix;
    this.#options = options;
    options.signal.addEventListener("abort", this.stop);
    if (options.signal.aborted) this.stop();
  }

  readonly stop = (): void => {
    this.#options.signal.removeEventListener("abort", this.stop);
    this.#stopped.abort();
    this.#wake?.();
  };

  async *batches(): AsyncGenerator<Batch> {
    void this.#keepSubscribed();
    let caughtUp = false;
    while (!this.#stopped.signal.aborted) {
      if (!this.#backlog.isEmpty || caughtUp !== this.#isCaughtUp) {
        caughtUp = this.#isCaughtUp;
        const records = this.#backlog.take();
        this.#subscription?.resume();
        yield { records, caughtUp };
      } else if (this.#refusal) {
        throw this.#refusal;
      } else {
        await new Promise<void>((wake) => (this.#wake = wake));
        // Events come one at a time. Let the rest of the packet join the batch.
        await nextTurn();
      }
    }
  }

  async #keepSubscribed(): Promise<void> {
    const { signal } = this.#stopped;
    while (!signal.aborted) {
      try {
        await this.#connection.hold((client) => this.#locate(client));
        await this.#connection.hold((client) => this.#subscribe(client));
      } catch (error) {
        this.#refusal = asRefusal(error);
        if (this.#refusal) return this.#wake?.();
      }
      await pauseAfter(this.#failures++, signal);
    }
  }

  /** Resolves "end" to a fixed position, so that a renewed subscription misses nothing. */
  async #locate(client: EventStoreDBClient): Promise<void> {
    const end = await this.#connection.endOfSameLog(client);
    if (this.#endAtStart === undefined) {
      const { after } = this.#options;
      this.#lastEvent = after === "start" ? 0n : after === "end" ? end : after;
      checkPosition(this.#lastEvent, end);
      this.#endAtStart = end;
      this.#advanceTo(this.#lastEvent);
    } else {
      checkPosition(this.#lastEvent, end);
    }
  }

  /** Resolves when the subscription ends. */
  async #subscribe(client: EventStoreDBClient): Promise<void> {
    const { signal } = this.#stopped;
    if (signal.aborted) return;
    const subscription: AllStreamSubscription = client.subscribeToAll({
      fromPosition: this.#cursor === 0n ? START : { commit: this.#cursor, prepare: this.#cursor },
      filter: streamNameFilter({
        prefixes: this.#options.prefixes.map((prefix) => this.#prefix + prefix),
        checkpointInterval: WINDOWS_PER_CHECKPOINT,
        // A checkpoint can arrive before buffered events, which a failure would then lose. In that case, wait for the
        // next.
        checkpointReached: (_, { commit }) => {
          if (this.#subscription === subscription && subscription.readableLength === 0) this.#advanceTo(commit);
        },
      }),
    });
    this.#subscription = subscription;
    const { callTimeoutMs } = this.#connection.timeouts;
    let watchdog: NodeJS.Timeout | undefined;
    const ended = new AbortController();
    try {
      await new Promise<void>((resolve, reject) => {
        watchdog = setTimeout(() => reject(timeoutError(callTimeoutMs)), callTimeoutMs);
        signal.addEventListener("abort", () => resolve(), { signal: ended.signal });
        subscription.on("confirmation", () => clearTimeout(watchdog));
        subscription.on("error", reject).on("end", resolve);
        this.#listenTo(subscription);
      });
    } finally {
      this.#subscription = undefined;
      clearTimeout(watchdog);
      ended.abort();
      // Discards what is buffered. A paused call would never finish.
      subscription.removeAllListeners("data").removeAllListeners("caughtUp").resume();
      subscription.unsubscribe().catch(() => {});
    }
  }

  #listenTo(subscription: AllStreamSubscription): void {
    // `caughtUp` can also arrive before buffered events, so it takes effect only after they have been delivered.
    let eventsUntilCaughtUp = Number.POSITIVE_INFINITY;
    subscription.once("caughtUp", () => {
      this.#failures = 0;
      eventsUntilCaughtUp = subscription.readableLength;
      if (eventsUntilCaughtUp === 0) this.#catchUp();
    });
    subscription.on("data", ({ event }: AllStreamResolvedEvent) => {
      if (event) {
        this.#connection.detector.saw(event);
        this.#backlog.add(toRecord(event, this.#prefix));
        this.#lastEvent = event.position.commit;
        this.#advanceTo(this.#lastEvent);
        this.#wake?.();
      }
      if (--eventsUntilCaughtUp === 0) this.#catchUp();
      if (this.#backlog.isFull) subscription.pause();
    });
  }

  #advanceTo(position: Position): void {
    if (position > this.#cursor) {
      this.#cursor = position;
      this.#failures = 0;
    }
    // Under continuous writes, the server may never report that it has caught up.
    if (this.#endAtStart !== undefined && this.#cursor >= this.#endAtStart) this.#catchUp();
  }

  #catchUp(): void {
    if (this.#isCaughtUp) return;
    this.#isCaughtUp = true;
    this.#wake?.();
  }
}
