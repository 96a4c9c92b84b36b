import { mkdirSync, rmSync } from "node:fs";
import { workerData } from "node:worker_threads";
import { PGlite, protocol } from "@electric-sql/pglite";
import { vector } from "@electric-sql/pglite-pgvector";
import { messageOf } from "../../../domain/kernel/errors.ts";
import { isObject } from "../../../domain/kernel/json.ts";
import type { Statement } from "../../../projections/kernel/sql.ts";
import { emptyDatabase } from "./empty-database.ts";
import { maintenanceOf } from "./maintenance.ts";
import { conditionOf, markClosed, markOpen } from "./seal.ts";

export type Request =
  | Readonly<{ type: "query"; statement: Statement }>
  | Readonly<{ type: "transaction" | "read"; statements: readonly Statement[] }>
  | Readonly<{ type: "close" }>;

/** An error is returned as a value, because its code would be lost if it were thrown across threads. */
export type Reply = Readonly<{ rows: readonly unknown[] }> | Readonly<{ error: string; sqlState: string }>;

// Tinypool puts its own data first.
const [, folder]: [unknown, string] = workerData;

/** Some file systems keep times in steps of two seconds. */
const FILE_TIME_STEP_MS = 2_000;

const SETTINGS = [
  // The write-ahead log is needed only to recover from a killed process, because the seal rejects the files after a
  // power cut. A page that was partly written fails its checksum.
  "wal_level=minimal",
  "max_wal_senders=0",
  "full_page_writes=off",
  "wal_init_zero=off",
  // The files are in the OS cache. With the default cost, the planner would sort all matches to return one page of
  // rows.
  "random_page_cost=1",
];
const startParams = [...PGlite.defaultStartParams, ...SETTINGS.flatMap((setting) => ["-c", setting])];

/** Starts at 0, because after a kill any file may have unsynced changes, however old it is. */
let unsyncedSinceMs = 0;

async function open() {
  const condition = conditionOf(folder);
  if (condition === "unknown") rmSync(folder, { recursive: true, force: true });
  else markOpen(folder);
  if (condition === "closed") unsyncedSinceMs = Date.now() - FILE_TIME_STEP_MS;
  mkdirSync(folder, { recursive: true });
  const loadDataDir = condition === "unknown" ? await emptyDatabase() : undefined;
  const database = await PGlite.create(folder, { extensions: { vector }, loadDataDir, startParams });
  markOpen(folder);
  return { database, maintenance: await maintenanceOf(database) };
}

/**
 * Returns the first row, as text. It avoids `query`, which would turn bytes into text, and would first ask for the
 * types of parameters and results.
 */
async function execute(database: PGlite, { text, values = [] }: Statement): Promise<readonly unknown[]> {
  const { parse, bind, execute, sync } = protocol.serialize;
  try {
    await database.execProtocol(parse({ text }), { syncToFs: false });
    await database.execProtocol(bind({ values: [...values] }), { syncToFs: false });
    const { messages } = await database.execProtocol(execute(), { syncToFs: false });
    const row = messages.find(({ name }) => name === "dataRow");
    return row && "fields" in row && Array.isArray(row.fields) ? row.fields : [];
  } finally {
    await database.execProtocol(sync(), { syncToFs: false });
  }
}

let opened: ReturnType<typeof open> | undefined;

async function serve(request: Request): Promise<readonly unknown[]> {
  opened ??= open();
  const { database, maintenance } = await opened;
  switch (request.type) {
    case "query":
      return (await database.query(request.statement.text, [...(request.statement.values ?? [])])).rows;
    case "transaction":
      await database.transaction(async () => {
        for (const statement of request.statements) await execute(database, statement);
      });
      await maintenance();
      return [];
    case "read":
      return database.transaction(async () => {
        let row = await execute(database, { text: "set transaction read only" });
        for (const statement of request.statements) row = await execute(database, statement);
        return row;
      });
    case "close":
      await database.close();
      await markClosed(folder, unsyncedSinceMs);
      return [];
  }
}

export default async function reply(request: Request): Promise<Reply> {
  try {
    return { rows: await serve(request) };
  } catch (error) {
    // Any error other than an SQL error means that PGlite has crashed, which is what it does on a damaged file.
    const isSqlError = isObject(error) && typeof error.code === "string" && "severity" in error;
    return { error: messageOf(error), sqlState: isSqlError ? `${error.code}` : "XX000" };
  }
}
