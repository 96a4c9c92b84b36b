import type { StatementSyncInstance } from "@photostructure/sqlite";
import type { StoredRecord } from "../../../services/kernel/ports/event-log.ts";
import type { Backlog } from "../event-log-rules.ts";
import { type Database, openDatabase, unreadable } from "./database.ts";

type Row = [
  position: number,
  stream: string,
  revision: number,
  id: string,
  type: string,
  metadata: string,
  data: string,
];

/** Adds matching records until the backlog is full or it is time to yield, and returns the position that it reached. */
export type Scan = (after: number, end: number, backlog: Backlog) => number;

const SELECT = "SELECT position, stream, revision, id, type, metadata, data FROM records";
const ROWS_PER_SCAN = 4_096;
/** Scans start small and grow, because a caller who wants one short page stops following after the first. */
const ROWS_IN_FIRST_SCAN = 128;
const HIGHEST_CHARACTER = "\u{10ffff}";

const toRecord = ([position, stream, revision, id, type, metadata, data]: Row): StoredRecord => ({
  id,
  type,
  data,
  metadata,
  stream,
  revision,
  position: BigInt(position),
});

/** Reads on the caller's thread. In WAL mode that never waits for the writer, and sees only what is durable. */
export class Reader {
  readonly #file: string;
  readonly #database: Database;
  readonly #selectRange: StatementSyncInstance;
  readonly #selectLast: StatementSyncInstance;
  readonly #selectEnd: StatementSyncInstance;

  constructor(file: string, database = openDatabase(file)) {
    this.#file = file;
    this.#database = database;
    // A bound LIMIT would make SQLite plan the statement anew on every run; an expression does not.
    this.#selectRange = database.prepare(`${SELECT} WHERE stream = ? AND revision >= ? ORDER BY revision LIMIT ? + 0`);
    this.#selectLast = database.prepare(`${SELECT} WHERE stream = ? ORDER BY revision DESC LIMIT 1`);
    this.#selectEnd = database.prepare("SELECT coalesce(max(position), 0) FROM records");
  }

  read(stream: string, from: number, limit: number): StoredRecord[] {
    return this.#reading(() => this.#selectRange.all(stream, from, limit).map(toRecord));
  }

  readLast(stream: string): StoredRecord | undefined {
    return this.#reading(() => this.#selectLast.all(stream).map(toRecord)[0]);
  }

  /** The position of the last record, or 0. */
  end(): number {
    return this.#reading(() => this.#selectEnd.all()[0][0]);
  }

  /**
   * Scans the table in order. If only a few records match, it uses the stream index, which is fast in a log of any
   * length.
   */
  scanner(prefixes: readonly string[]): Scan {
    const bounds = prefixes.flatMap((prefix) => [prefix, prefix + HIGHEST_CHARACTER]);
    const matches = (column: string) => prefixes.map(() => `${column} BETWEEN ? AND ?`).join(" OR ");
    const fromIndex = `SELECT position FROM records WHERE ${matches("stream")}`;
    // A unary plus stops SQLite from using an index on that column.
    const walk = this.#database.prepare(
      `${SELECT} WHERE position > ? AND position <= ? AND (${matches("+stream")}) ORDER BY position`,
    );
    const pick = this.#database.prepare(
      `${SELECT} WHERE +position > ? AND +position <= ? AND position IN (${fromIndex}) ORDER BY position`,
    );
    const countSome = this.#database.prepare(`SELECT count(*) FROM (${fromIndex} LIMIT ${ROWS_PER_SCAN})`);
    let areFew = true;
    let rows = ROWS_IN_FIRST_SCAN;
    return (after, end, backlog) =>
      this.#reading(() => {
        const isFar = end - after > ROWS_PER_SCAN;
        if (isFar) areFew &&= countSome.all(...bounds)[0][0] < ROWS_PER_SCAN;
        const [select, until] = isFar && areFew ? [pick, end] : [walk, Math.min(after + rows, end)];
        rows = Math.min(rows * 4, ROWS_PER_SCAN);
        for (const row of select.iterate(after, until, ...bounds)) {
          backlog.add(toRecord(row));
          if (backlog.isFull) return row[0];
        }
        return until;
      });
  }

  close(): void {
    this.#database.close();
  }

  #reading<T>(query: () => T): T {
    try {
      return query();
    } catch (error) {
      throw unreadable(this.#file, error);
    }
  }
}
