import { HeddleError } from "../../../domain/kernel/errors.ts";
import {
  CHANNEL,
  type Generation,
  inGeneration,
  moveCheckpoint,
  type Notification,
  notify,
  resign,
} from "../../../projections/kernel/generations.ts";
import type { Sql, Statement } from "../../../projections/kernel/sql.ts";
import { pause } from "../ports/clock.ts";
import type { Position, StoredRecord } from "../ports/event-log.ts";
import { bookmarkOf } from "../streams/bookmark.ts";
import type { Catalog } from "./catalog.ts";
import type { ProjectorParts } from "./parts.ts";

/** How long a runner may leave an event unprojected before another host takes over. */
const TAKEOVER_MS = 2_000;

/** The reason that a projector ends when its generation is removed, by a rebuild or by a host that found damage. */
export const REPLACED = new HeddleError("Unavailable", "The read models have been replaced. Try again.");

/**
 * One host's view of one generation. The runner is the host that committed to it last, and it notifies the others of
 * each commit. This needs no heartbeats or polling: a dead runner is noticed only when there is something to project.
 */
export class Tables implements Sql {
  readonly generation: Generation;
  readonly #parts: ProjectorParts;
  readonly #catalog: Catalog;
  readonly #stop: AbortController;
  #position: Position;
  #runner: string | null;
  #wanted: Position = -1n;
  #isAsking = false;
  #sleep = new AbortController();
  #stopListening: (() => void) | undefined;
  #sweeping: Promise<void> | undefined;
  #hasCatalogChanged = false;

  /** Aborts `stop`, with the reason, if it cannot continue. */
  constructor(parts: ProjectorParts, catalog: Catalog, generation: Generation, stop: AbortController) {
    this.generation = generation;
    this.#parts = parts;
    this.#catalog = catalog;
    this.#stop = stop;
    this.#position = BigInt(generation.position);
    this.#runner = generation.runner;
    stop.signal.addEventListener("abort", () => this.#sleep.abort());
  }

  get position(): Position {
    return this.#position;
  }

  get mayProject(): boolean {
    return !this.#catalog.isShared || this.#runner === null || this.#runner === this.#parts.id;
  }

  query<Row>(statement: Statement): Promise<readonly Row[]> {
    return this.#parts.database.query(inGeneration(this.generation.id, statement));
  }

  async open(): Promise<void> {
    if (!this.#catalog.isShared) return;
    this.#stopListening = await this.#parts.database.listen?.(CHANNEL, {
      heard: (message) => this.#heard(JSON.parse(message)),
      broke: (error) => this.#stop.abort(error),
    });
    await this.refresh();
    this.#sweep();
  }

  /** Lets the next host take over without waiting. */
  async close(): Promise<void> {
    const { database, id: host } = this.#parts;
    const { id } = this.generation;
    this.#stopListening?.();
    await this.#sweeping;
    if (!this.#catalog.isShared || this.#runner !== host) return;
    const notification = notify({ type: "Moved", id, position: `${this.#position}`, runner: null });
    await database.transaction([resign(id, host), notification]).catch(() => {}); // They take over all the same, a little later.
  }

  /** Commits atomically, and only if the tables are still at position `from`. */
  async commit(from: Position, last: StoredRecord, statements: readonly Statement[]): Promise<void> {
    const { database, id: runner } = this.#parts;
    const { id } = this.generation;
    const position = `${last.position}`;
    await database.transaction([
      moveCheckpoint(id, `${from}`, position, JSON.stringify(bookmarkOf(last)), runner),
      ...statements.map((one) => inGeneration(id, one)),
      ...(this.#catalog.isShared ? [notify({ type: "Moved", id, position, runner })] : []),
    ]);
    this.#moved({ position, runner });
  }

  async refresh(): Promise<void> {
    const known = this.#position;
    const stored = (await this.#catalog.all()).find(({ id }) => id === this.generation.id);
    // Generation ids restart after a reset, so this id may now belong to a different generation.
    if (stored?.version === this.generation.version && BigInt(stored.position) >= known) this.#moved(stored);
    else this.#stop.abort(REPLACED);
  }

  /** Waits for another host to project something. Returns true if that takes too long. */
  async runnerIsLate(): Promise<boolean> {
    const before = this.#position;
    const dueMs = this.#parts.clock.monotonicMs() + TAKEOVER_MS;
    const isIdle = () => this.#position === before && !this.mayProject && !this.#stop.signal.aborted;
    while (isIdle() && (await this.#sleepFor(dueMs - this.#parts.clock.monotonicMs())) === "woken");
    if (isIdle()) await this.refresh();
    return isIdle();
  }

  /** Waits for more events to batch, unless a query on any host is waiting for them. */
  async gather(delayMs: number): Promise<void> {
    if (this.mayProject && this.#wanted <= this.#position) await this.#sleepFor(delayMs);
  }

  /** Tells the runner that a query on this host is waiting for this position. */
  hurry(position: Position = -1n): void {
    this.#sleep.abort();
    if (this.mayProject || this.#isAsking || position <= this.#position || position <= this.#wanted) return;
    this.#isAsking = true;
    this.#parts.database
      .query(notify({ type: "Wanted", id: this.generation.id, position: `${position}` }))
      .catch(() => {}) // The runner gets there unasked, a moment later.
      .finally(() => {
        this.#isAsking = false;
      });
  }

  async #sleepFor(delayMs: number): Promise<"woken" | "slept"> {
    if (this.#stop.signal.aborted || delayMs <= 0) return "slept";
    this.#sleep = new AbortController();
    await pause(this.#parts.clock, delayMs, this.#sleep.signal);
    return this.#sleep.signal.aborted ? "woken" : "slept";
  }

  #heard(notification: Notification): void {
    if (notification.type === "CatalogChanged") {
      this.refresh().catch((error) => this.#stop.abort(error));
      this.#sweep();
    } else if (notification.id !== this.generation.id) return;
    else if (notification.type === "Moved") this.#moved(notification);
    else if (BigInt(notification.position) > this.#wanted) {
      this.#wanted = BigInt(notification.position);
      this.#sleep.abort();
    }
  }

  #moved({ position, runner }: Pick<Generation, "position" | "runner">): void {
    if (BigInt(position) < this.#position) return;
    if (BigInt(position) > this.#position || runner !== this.#runner) this.#sleep.abort();
    this.#position = BigInt(position);
    this.#runner = runner;
  }

  /** Keeps sweeping for as long as there are other generations. */
  #sweep(): void {
    const { signal } = this.#stop;
    const sweepAll = async () => {
      while (this.#hasCatalogChanged && !signal.aborted) {
        this.#hasCatalogChanged = false;
        if (await this.#catalog.sweep(this.generation.id, signal)) this.#hasCatalogChanged = true;
      }
      this.#sweeping = undefined;
    };
    this.#hasCatalogChanged = true;
    this.#sweeping ??= sweepAll().catch((error) => this.#stop.abort(error));
  }
}
