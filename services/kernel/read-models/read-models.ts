import { bufferCount, Subject, type Subscription } from "rxjs";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import type { Sql } from "../../../projections/kernel/sql.ts";
import { pause } from "../ports/clock.ts";
import type { Position } from "../ports/event-log.ts";
import type { Streams } from "../streams/streams.ts";
import { Catalog } from "./catalog.ts";
import type { ProjectorParts } from "./parts.ts";
import { type Projected, Projector } from "./projector.ts";
import { REPLACED } from "./tables.ts";

/** A short script that never queries does not pay for a database. A busy host keeps its read models warm. */
const APPENDS_BEFORE_PROJECTING = 1_000;
const RETRY_DELAY_MS = 1_000;

/** Answers queries, always including this process's own writes. It repairs damaged read models automatically. */
export class ReadModels {
  readonly #parts: ProjectorParts;
  readonly #streams: Streams;
  readonly #catalog: Catalog;
  readonly #warming: Subscription;
  readonly #changes = new Subject<Projected>();
  readonly #builders = new Set<Projector>();
  readonly #closed = new AbortController();
  #projector: Projector | undefined;

  /** Emits each batch of projected changes, starting at the first query. */
  readonly changes$ = this.#changes.asObservable();

  constructor(parts: ProjectorParts, streams: Streams) {
    this.#parts = parts;
    this.#streams = streams;
    this.#catalog = new Catalog(parts);
    this.#warming = streams.appended$.pipe(bufferCount(APPENDS_BEFORE_PROJECTING)).subscribe(() => this.#running());
  }

  /**
   * Runs a query. `read` may be called more than once. By default it waits for this host's writes, and other hosts'
   * writes appear a moment later. "everyHost" waits for those too, and a position waits only up to that position.
   */
  async query<Answer>(read: (sql: Sql) => Promise<Answer>, waitsFor?: "everyHost" | Position): Promise<Answer> {
    const written = typeof waitsFor === "bigint" ? waitsFor : this.#streams.lastSeen;
    let wasRepaired = false;
    for (;;) {
      this.#closed.signal.throwIfAborted();
      const projector = this.#running();
      try {
        const answer = await read(
          await (waitsFor === "everyHost" ? projector.reachedEnd() : projector.reached(written)),
        );
        // A rebuild that began meanwhile may have shown it half-filled tables.
        if (projector === this.#projector) return answer;
      } catch (error) {
        if (projector !== this.#projector) continue;
        if (error === REPLACED) await projector.ended;
        else if (wasRepaired || !hasCode(error, "Damaged")) throw error;
        else {
          wasRepaired = true;
          this.#startOver();
        }
      }
    }
  }

  /** Replays the log. On a server, all hosts go on serving from the old tables until the new ones have caught up. */
  async rebuild(): Promise<void> {
    if (this.#parts.database.resetDeletesFiles) this.#startOver();
    else await this.#buildBeside();
    await this.query(async () => undefined);
  }

  /**
   * Resolves once no generation holds the rows that this host's writes have deleted. Returns whether they are gone from
   * the database's files too.
   */
  async purge(): Promise<boolean> {
    const { resetDeletesFiles } = this.#parts.database;
    if (resetDeletesFiles) await this.rebuild();
    else {
      const written = this.#streams.lastSeen ?? -1n;
      await this.query(async () => undefined);
      const { generation } = await this.#running().reached(undefined);
      await this.#catalog.awaitOthers(generation.id, written, this.#closed.signal);
    }
    return resetDeletesFiles;
  }

  async close(): Promise<void> {
    this.#closed.abort(new HeddleError("Closed", "The mesh has been closed."));
    this.#warming.unsubscribe();
    await Promise.all([this.#projector, ...this.#builders].map((projector) => projector?.stop()));
  }

  async #buildBeside(): Promise<void> {
    const builder = new Projector(this.#parts, this.#catalog, this.#catalog.beside());
    this.#builders.add(builder);
    try {
      await this.#catalog.promote((await builder.reachedEnd()).generation);
    } finally {
      await builder.stop();
      this.#builders.delete(builder);
    }
    if (!this.#closed.signal.aborted) this.#start(this.#projector?.stop());
  }

  #running(): Projector {
    if (hasCode(this.#projector?.failure, "Damaged")) return this.#startOver();
    return this.#projector && !this.#projector.failure ? this.#projector : this.#start(this.#projector?.ended);
  }

  /** Discards this host's generation. Other hosts' generations are kept, unless the catalog itself is damaged. */
  #startOver(): Projector {
    const { database } = this.#parts;
    const damaged = this.#projector;
    const discard = async () => {
      await damaged?.stop();
      await (damaged?.tables ? this.#catalog.discard(damaged.tables.generation) : database.reset());
    };
    return this.#start(discard());
  }

  #start(ready: Promise<unknown> = Promise.resolve()): Projector {
    const generation = ready.then(() => this.#catalog.live());
    const projector = new Projector(this.#parts, this.#catalog, generation, this.#changes);
    this.#projector = projector;
    if (this.#parts.database.listen) void projector.ended.then((reason) => this.#restartAfterOutage(projector, reason));
    return projector;
  }

  /**
   * Restarts the projector after a database outage, because live queries and other hosts rely on it without querying.
   */
  async #restartAfterOutage(ended: Projector, reason: unknown): Promise<void> {
    const { clock, warn } = this.#parts;
    const { signal } = this.#closed;
    // Damage is left for the next query to repair, so that damage that a rebuild cannot fix does not cause an endless
    // loop.
    if (hasCode(reason, "Closed") || hasCode(reason, "Damaged")) return;
    if (reason !== REPLACED) {
      warn("The read models stopped updating, and will be restarted", reason);
      await pause(clock, RETRY_DELAY_MS, signal);
    }
    if (ended === this.#projector && !signal.aborted) this.#running();
  }
}
