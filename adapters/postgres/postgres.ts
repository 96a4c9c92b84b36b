import pg from "pg";
import { messageOf } from "../../domain/errors.ts";
import type { Statement } from "../../projections/sql.ts";
import type { Database } from "../../services/ports/database.ts";
import type { Warn } from "../../services/ports/warn.ts";
import { databaseError } from "./errors.ts";

const DROP_SCHEMAS = `do $$ declare name text; begin
  for name in select nspname from pg_namespace where nspname ~ '^heddle(_[0-9a-f]{32})?$' loop
    execute format('drop schema if exists %I cascade', name);
  end loop; end $$`;

const queryOf = ({ text, values = [] }: Statement) => ({ text, values: [...values] });

function rethrow(error: unknown): never {
  // A refused connection is an AggregateError without a message.
  const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  throw databaseError(message, error instanceof pg.DatabaseError ? error.code : undefined);
}

/** Read models on a PostgreSQL server that has pgvector. Heddle keeps to schemas of its own. */
export function connectPostgres(url: string, warn: Warn): Database {
  const pool = new pg.Pool({ connectionString: url, connectionTimeoutMillis: 10_000, options: "-c jit=off" });
  pool.on("error", (error) => warn("An idle connection to PostgreSQL broke", error));
  // A connection that breaks in use fails its query too, which is where that is reported.
  pool.on("connect", (client) => client.on("error", () => {}));

  async function transaction(statements: readonly Statement[]): Promise<void> {
    const client = await pool.connect();
    try {
      for (const statement of [{ text: "begin" }, ...statements, { text: "commit" }])
        await client.query(queryOf(statement));
      client.release();
    } catch (error) {
      client.release(true); // Closing the connection rolls back, even if it is broken.
      throw error;
    }
  }

  return {
    resetDeletesFiles: false,
    query: (statement) => pool.query(queryOf(statement)).then(({ rows }) => rows, rethrow),
    transaction: (statements) => transaction(statements).catch(rethrow),
    reset: () => transaction([{ text: DROP_SCHEMAS }]).catch(rethrow),
    close: () => pool.end(),
  };
}
