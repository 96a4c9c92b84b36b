import type { StatementSyncInstance } from "@photostructure/sqlite";
import type { StoredRecord } from "../../services/ports/event-log.ts";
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

/** Adds matching records from after a position until the backlog is full, and returns the position it got to. */
export type Scan = (after: number, until: number, backlog: Backlog) => number;

const SELECT = "SELECT position, stream, revision, id, type, metadata, data FROM records";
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

  constructor(file: string) {
    this.#file = file;
    const database = openDatabase(file);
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

  scanner(prefixes: readonly string[]): Scan {
    // The plus keeps SQLite off the stream index, from which it would have to sort.
    const matches = prefixes.map(() => "+stream BETWEEN ? AND ?").join(" OR ");
    const bounds = prefixes.flatMap((prefix) => [prefix, prefix + HIGHEST_CHARACTER]);
    const select = this.#database.prepare(
      `${SELECT} WHERE position > ? AND position <= ? AND (${matches}) ORDER BY position`,
    );
    return (after, until, backlog) =>
      this.#reading(() => {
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
