import pg from "pg";
import { messageOf } from "../../../domain/kernel/errors.ts";
import type { Statement } from "../../../projections/kernel/sql.ts";
import type { Database, Listener } from "../../../services/kernel/ports/database.ts";
import type { Warn } from "../../../services/kernel/ports/warn.ts";
import { databaseError } from "./errors.ts";

const DROP_SCHEMAS = `do $$ declare name text; begin
  for name in select nspname from pg_namespace where nspname ~ '^heddle(_catalog|(_g[0-9]+)?(_[0-9a-f]{32})?)$' loop
    execute format('drop schema if exists %I cascade', name);
  end loop; end $$`;

const APPLICATION = "heddle";
const STALL_CHECK_MS = 1_000;

/**
 * Ends each session that is waiting for a frozen host while it blocks another of Heddle's sessions. PostgreSQL's
 * idle_in_transaction_session_timeout would miss a host that froze halfway through sending a statement.
 */
const END_STALLED = `select pg_terminate_backend(pid) from pg_stat_activity
  where application_name = '${APPLICATION}' and wait_event_type = 'Client' and state_change < now() - interval '2 s'
    and pid in (select unnest(pg_blocking_pids(pid)) from pg_stat_activity
                where application_name = '${APPLICATION}' and datname = current_database() and wait_event_type = 'Lock')`;

const queryOf = ({ text, values = [] }: Statement) => ({ text, values: [...values] });

function rethrow(error: unknown): never {
  // A refused connection is an AggregateError without a message.
  const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  throw databaseError(message, error instanceof pg.DatabaseError ? error.code : undefined);
}

/** Read models on a PostgreSQL server that has pgvector. Heddle uses only its own schemas. */
export function connectPostgres(url: string, warn: Warn): Database {
  const settings = {
    connectionString: url,
    connectionTimeoutMillis: 10_000,
    application_name: APPLICATION,
    // Without this, a connection that was dropped silently would wait forever.
    keepAlive: true,
    keepAliveInitialDelayMillis: 5_000,
  };
  const pool = new pg.Pool({ ...settings, options: "-c jit=off" });
  pool.on("error", (error) => warn("An idle connection to PostgreSQL broke", error));
  // A connection that breaks while in use also fails its query, and the error is reported there.
  pool.on("connect", (client) => client.on("error", () => {}));

  /** Returns the first row of the last statement. */
  async function transaction(statements: readonly Statement[], begin = "begin"): Promise<object | undefined> {
    const client = await pool.connect();
    const watchdog = setInterval(() => pool.query(END_STALLED).catch(() => {}), STALL_CHECK_MS);
    try {
      let row: object | undefined;
      for (const statement of [{ text: begin }, ...statements]) [row] = (await client.query(queryOf(statement))).rows;
      await client.query("commit");
      client.release();
      return row;
    } catch (error) {
      client.release(true); // Closing the connection rolls back, even if it is broken.
      throw error;
    } finally {
      clearInterval(watchdog);
    }
  }

  async function listen(channel: string, { heard, broke }: Listener): Promise<() => void> {
    const client = new pg.Client(settings);
    const stop = () => void client.end().catch(() => {});
    client.on("notification", ({ payload = "" }) => heard(payload));
    client.on("error", (error) => broke(databaseError(messageOf(error), undefined)));
    try {
      await client.connect();
      await client.query(`listen ${pg.escapeIdentifier(channel)}`);
      return stop;
    } catch (error) {
      stop();
      throw error;
    }
  }

  return {
    resetDeletesFiles: false,
    query: (statement) => pool.query(queryOf(statement)).then(({ rows }) => rows, rethrow),
    transaction: (statements) => transaction(statements).then(() => {}, rethrow),
    readValue: (statements) =>
      transaction(statements, "begin read only").then((row) => Object.values(row ?? {})[0], rethrow),
    listen: (channel, listener) => listen(channel, listener).catch(rethrow),
    reset: () => transaction([{ text: DROP_SCHEMAS }]).then(() => {}, rethrow),
    close: () => pool.end(),
  };
}
