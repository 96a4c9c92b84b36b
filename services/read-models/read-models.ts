import { bufferCount, type Subscription } from "rxjs";
import { HeddleError, hasCode } from "../../domain/errors.ts";
import type { Sql } from "../../projections/sql.ts";
import type { Streams } from "../streams/streams.ts";
import { Projector, type ProjectorParts } from "./projector.ts";

/** A short script that never queries does not pay for a database. A busy host keeps its read models warm. */
const APPENDS_BEFORE_PROJECTING = 1_000;

/** Answers queries with this process's writes included, and mends the read models unasked. */
export class ReadModels {
  readonly #parts: ProjectorParts;
  readonly #streams: Streams;
  readonly #warming: Subscription;
  #projector: Projector | undefined;

  constructor(parts: ProjectorParts, streams: Streams) {
    this.#parts = parts;
    this.#streams = streams;
    this.#warming = streams.appended$.pipe(bufferCount(APPENDS_BEFORE_PROJECTING)).subscribe(() => this.#running());
  }

  /** `read` may run more than once. */
  async query<Answer>(read: (sql: Sql) => Promise<Answer>): Promise<Answer> {
    const written = this.#streams.lastWritten;
    let wasMended = false;
    for (;;) {
      if (this.#warming.closed) throw new HeddleError("Closed", "The mesh has been closed.");
      const projector = this.#running();
      try {
        await projector.reached(written);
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

  async close(): Promise<void> {
    this.#warming.unsubscribe();
    await this.#projector?.stop();
  }

  #running(): Projector {
    if (hasCode(this.#projector?.failure, "Damaged")) this.#startOver();
    if (!this.#projector || this.#projector.failure) this.#projector = new Projector(this.#parts, Promise.resolve());
    return this.#projector;
  }

  #startOver(): void {
    const stopped = this.#projector?.stop() ?? Promise.resolve();
    this.#projector = new Projector(
      this.#parts,
      stopped.then(() => this.#parts.database.reset()),
    );
  }
}
