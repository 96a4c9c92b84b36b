import { isObject } from "../../../domain/kernel/json.ts";
import type { Sql, Statement } from "../../../projections/kernel/sql.ts";

export type Listener = Readonly<{ heard(message: string): void; broke(error: unknown): void }>;

/**
 * PostgreSQL with pgvector. It holds only data that can be rebuilt from the log, and connects on first use. A call
 * rejects with `Damaged` if `reset` would fix the problem.
 */
export interface Database extends Sql {
  /** Whether `reset` deletes its files, so that no trace of an old row is left in them. */
  readonly resetDeletesFiles: boolean;
  /** Runs the statements atomically. */
  transaction(statements: readonly Statement[]): Promise<void>;
  /** Runs the statements in a read-only transaction, and returns the single text value that the last one selects. */
  readValue(statements: readonly Statement[]): Promise<string>;
  /**
   * Listens for `pg_notify` on a channel. Resolves with a function that stops listening. No message arrives after
   * `broke`. A database that cannot be shared between hosts omits this method.
   */
  listen?(channel: string, listener: Listener): Promise<() => void>;
  /** Drops all of Heddle's schemas. */
  reset(): Promise<void>;
  close(): Promise<void>;
}

/** A database error carries its SQLSTATE in its `cause`. */
const sqlStateOf = (error: unknown): string =>
  isObject(error) && isObject(error.cause) ? `${error.cause.sqlState}` : "";

export const isTableMissing = (error: unknown): boolean => /^(42P01|3F000)/.test(sqlStateOf(error));

/** Whether the database refused the text or the values of a statement, so that sending it again cannot help. */
export const isStatementAtFault = (error: unknown): boolean => /^(0A|2[0-3]|42(?!501)|54|P0)/.test(sqlStateOf(error));
