import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Kernel } from "../kernel.ts";
import { pause } from "../ports/clock.ts";
import type { Batch, Position, StoredRecord } from "../ports/event-log.ts";
import type { RetryQueue } from "../retry-queue.ts";
import { type Bookmark, bookmarkOf, positionOf } from "../streams/bookmark.ts";
import { loadSnapshot, saveSnapshot } from "../streams/snapshots.ts";
import { Waiters } from "../streams/waiters.ts";
import type { Backlog, BacklogSnapshot } from "./backlog.ts";

type Checkpoint = Readonly<{ bookmark: Bookmark; backlog: BacklogSnapshot }>;

const CHECKPOINT = "backlog";
const EVENTS_PER_CHECKPOINT_MIN = 20_000;
const RETRY_DELAY_MS = 1_000;

/** Feeds the backlog from the log. It saves checkpoints in the log, so that startup replays only recent events. */
export class BacklogFollower {
  readonly #host: Kernel;
  readonly #backlog: Backlog;
  readonly #retryQueue: RetryQueue;
  readonly #stop = new AbortController();
  readonly #waiters = new Waiters();
  readonly #following: Promise<void>;
  #position: Position | "start" | undefined;
  #last: StoredRecord | undefined;
  #unsaved = 0;
  #saving: Promise<void> | undefined;

  constructor(host: Kernel, backlog: Backlog, retryQueue: RetryQueue, onBatch: (batch: Batch) => void) {
    this.#host = host;
    this.#backlog = backlog;
    this.#retryQueue = retryQueue;
    this.#following = this.#keepFollowing(onBatch);
  }

  reached(position: Position | undefined): Promise<void> {
    return this.#waiters.reached(position);
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    this.#waiters.fail(new HeddleError("Closed", "The mesh has been closed."));
    await this.#following;
    const noTaskIsLeft = await this.#retryQueue.stop();
    await this.#saving;
    if (noTaskIsLeft && this.#unsaved > 100 + this.#backlog.size / 4) await this.#save(async () => true);
  }

  async #keepFollowing(onBatch: (batch: Batch) => void): Promise<void> {
    const { log, clock, warn } = this.#host;
    const { signal } = this.#stop;
    while (!signal.aborted) {
      try {
        this.#position ??= await this.#restore();
        for await (const batch of log.follow({ prefixes: this.#host.kinds.prefixes, after: this.#position, signal })) {
          this.#apply(batch);
          onBatch(batch);
          if (!batch.caughtUp) continue;
          this.#waiters.advance(this.#position === "start" ? undefined : this.#position);
          this.#saveIfDue();
        }
        return;
      } catch (error) {
        warn("Could not follow the event log, so jobs are on hold", error);
        await pause(clock, RETRY_DELAY_MS, signal);
      }
    }
  }

  async #restore(): Promise<Position | "start"> {
    const checkpoint = await loadSnapshot<Checkpoint>(this.#host.log, CHECKPOINT);
    const position = checkpoint && (await positionOf(this.#host.log, checkpoint.bookmark));
    if (!checkpoint || position === undefined) return "start";
    this.#backlog.restore(checkpoint.backlog);
    return position;
  }

  #apply({ records }: Batch): void {
    for (const record of records) {
      this.#backlog.apply(record);
      this.#position = record.position;
      this.#last = record;
    }
    this.#unsaved += records.length;
  }

  /** A larger backlog is saved less often, so that saving stays a fixed share of the work. */
  #saveIfDue(): void {
    if (this.#saving || this.#unsaved < Math.max(EVENTS_PER_CHECKPOINT_MIN, 2 * this.#backlog.size)) return;
    this.#saving = this.#save(() => this.#retryQueue.done()).finally(() => {
      this.#saving = undefined;
    });
  }

  /** Saves a checkpoint only if the effects of all earlier events are done, because those events are not replayed. */
  async #save(effectsHappened: () => Promise<boolean>): Promise<void> {
    if (!this.#last) return;
    const checkpoint: Checkpoint = { bookmark: bookmarkOf(this.#last), backlog: this.#backlog.snapshot() };
    this.#unsaved = 0;
    try {
      if (await effectsHappened()) await saveSnapshot(this.#host.log, CHECKPOINT, checkpoint);
    } catch (error) {
      this.#host.warn("The backlog's checkpoint could not be saved", error);
    }
  }
}
