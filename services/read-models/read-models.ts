import { bufferCount, Subject, type Subscription } from "rxjs";
import { HeddleError, hasCode } from "../../domain/errors.ts";
import type { Sql } from "../../projections/sql.ts";
import type { Streams } from "../streams/streams.ts";
import { type Projected, Projector, type ProjectorParts } from "./projector.ts";

/** A short script that never queries does not pay for a database. A busy host keeps its read models warm. */
const APPENDS_BEFORE_PROJECTING = 1_000;

/** Answers queries with this process's writes included, and mends the read models unasked. */
export class ReadModels {
  readonly #parts: ProjectorParts;
  readonly #streams: Streams;
  readonly #warming: Subscription;
  readonly #changes = new Subject<Projected>();
  #projector: Projector | undefined;

  /** What the read models take in, from the first query on. */
  readonly changes$ = this.#changes.asObservable();

  constructor(parts: ProjectorParts, streams: Streams) {
    this.#parts = parts;
    this.#streams = streams;
    this.#warming = streams.appended$.pipe(bufferCount(APPENDS_BEFORE_PROJECTING)).subscribe(() => this.#running());
  }

  /** `read` may run more than once. Other hosts' writes show a moment later, unless it is told to wait for them. */
  async query<Answer>(read: (sql: Sql) => Promise<Answer>, waitsFor?: "everyHost"): Promise<Answer> {
    const written = this.#streams.lastSeen;
    let wasMended = false;
    for (;;) {
      if (this.#warming.closed) throw new HeddleError("Closed", "The mesh has been closed.");
      const projector = this.#running();
      try {
        await (waitsFor ? projector.reachedEnd() : projector.reached(written));
        const answer = await read(this.#parts.database);
        // A rebuild that began meanwhile may have shown it half-filled tables.
        if (projector === this.#projector) return answer;
      } catch (error) {
        if (projector !== this.#projector) continue;
        if (wasMended || !hasCode(error, "Damaged")) throw error;
        wasMended = true;
        this.#startOver();
      }
    }
  }

  /** Drops everything, and resolves when the log has been replayed. */
  async rebuild(): Promise<void> {
    this.#startOver();
    await this.query(async () => undefined);
  }

  /** Tells whether the rows that have been deleted so far are gone from the database's files too. */
  async purge(): Promise<boolean> {
    const { resetDeletesFiles } = this.#parts.database;
    await (resetDeletesFiles ? this.rebuild() : this.query(async () => undefined));
    return resetDeletesFiles;
  }

  async close(): Promise<void> {
    this.#warming.unsubscribe();
    await this.#projector?.stop();
  }

  #running(): Projector {
    if (hasCode(this.#projector?.failure, "Damaged")) this.#startOver();
    if (!this.#projector || this.#projector.failure) this.#projector = this.#projectorAfter(Promise.resolve());
    return this.#projector;
  }

  #startOver(): void {
    const stopped = this.#projector?.stop() ?? Promise.resolve();
    this.#projector = this.#projectorAfter(stopped.then(() => this.#parts.database.reset()));
  }

  #projectorAfter(ready: Promise<void>): Projector {
    return new Projector(this.#parts, ready, (projected) => this.#changes.next(projected));
  }
}
