import { isObject } from "../../../domain/kernel/json.ts";
import type { Sql, Statement } from "../../../projections/kernel/sql.ts";

export type Listener = Readonly<{ heard(message: string): void; broke(error: unknown): void }>;

/**
 * PostgreSQL with pgvector, holding nothing that the log cannot give again. It connects on first use. Calls reject
 * with `Damaged` where `reset` is the cure.
 */
export interface Database extends Sql {
  /** Whether `reset` deletes its files, so that no trace of an old row is left in them. */
  readonly resetDeletesFiles: boolean;
  /** All of the statements, or none. */
  transaction(statements: readonly Statement[]): Promise<void>;
  /** Runs the statements in a transaction that can write nothing. The last one selects one text, which it gives. */
  readValue(statements: readonly Statement[]): Promise<string>;
  /**
   * Resolves once it hears what `pg_notify` sends on the channel, and gives the means to stop. Nothing is heard after
   * `broke`. A database that no other host can share has none.
   */
  listen?(channel: string, listener: Listener): Promise<() => void>;
  /** Drops all of Heddle's schemas. */
  reset(): Promise<void>;
  close(): Promise<void>;
}

/** The cause of an error that a database gave has its SQLSTATE. */
const sqlStateOf = (error: unknown): string =>
  isObject(error) && isObject(error.cause) ? `${error.cause.sqlState}` : "";

export const isTableMissing = (error: unknown): boolean => /^(42P01|3F000)/.test(sqlStateOf(error));

/** Whether the database refused the text or the values of a statement, so that sending it again cannot help. */
export const isStatementAtFault = (error: unknown): boolean => /^(0A|2[0-3]|42(?!501)|54|P0)/.test(sqlStateOf(error));
