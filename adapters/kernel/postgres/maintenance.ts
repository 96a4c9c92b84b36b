import type { PGlite } from "@electric-sql/pglite";

/** The most write-ahead log that has to be replayed after the process is killed. */
const WAL_BYTES_PER_ROUND = 64 * 2 ** 20;

/** Finds the tables to vacuum. As with autovacuum's rule, the work stays proportional to the writes. */
const BLOATED =
  "select relid::regclass::text as name from pg_stat_user_tables where n_dead_tup > 10000 + n_live_tup / 5";

/**
 * PGlite has none of PostgreSQL's background processes, so its write-ahead log and its dead rows would pile up for as
 * long as it is open. Call the result after each transaction.
 */
export async function maintenanceOf(database: PGlite): Promise<() => Promise<void>> {
  const walBytes = async () => {
    const [result] = await database.exec("select (pg_current_wal_insert_lsn() - '0/0')::float8 as bytes");
    return Number(result?.rows[0]?.bytes);
  };
  let dueBytes = (await walBytes()) + WAL_BYTES_PER_ROUND;
  return async () => {
    if ((await walBytes()) < dueBytes) return;
    for (const { name } of (await database.query<{ name: string }>(BLOATED)).rows)
      await database.exec(`vacuum ${name}`);
    await database.exec("checkpoint");
    dueBytes = (await walBytes()) + WAL_BYTES_PER_ROUND;
  };
}
