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
  /**
   * Resolves once it hears what `pg_notify` sends on the channel, and gives the means to stop. Nothing is heard after
   * `broke`. A database that no other host can share has none.
   */
  listen?(channel: string, listener: Listener): Promise<() => void>;
  /** Drops all of Heddle's schemas. */
  reset(): Promise<void>;
  close(): Promise<void>;
}
