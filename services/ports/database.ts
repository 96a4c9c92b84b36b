import type { Sql, Statement } from "../../projections/sql.ts";

/**
 * PostgreSQL with pgvector, holding nothing that the log cannot give again. It connects on first use. Calls reject
 * with `Damaged` where `reset` is the cure.
 */
export interface Database extends Sql {
  /** Whether `reset` deletes its files, so that no trace of an old row is left in them. */
  readonly resetDeletesFiles: boolean;
  /** All of the statements, or none. */
  transaction(statements: readonly Statement[]): Promise<void>;
  /** Drops all of Heddle's schemas. */
  reset(): Promise<void>;
  close(): Promise<void>;
}
