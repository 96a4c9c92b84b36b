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

/** An error is a value, since its code would not survive being thrown to another thread. */
export type Reply = Readonly<{ rows: readonly unknown[] }> | Readonly<{ error: string; sqlState: string }>;

// The pool puts data of its own first.
const [, folder]: [unknown, string] = workerData;

/** Some file systems keep times in steps of two seconds. */
const FILE_TIME_STEP_MS = 2_000;

const SETTINGS = [
  // The write-ahead log serves only to go on after a kill, since the seal refuses what a power cut leaves. A page that
  // a kill has torn fails its checksum.
  "wal_level=minimal",
  "max_wal_senders=0",
  "full_page_writes=off",
  "wal_init_zero=off",
  // The files are in the system's cache. At the price of a disk's seek, a page would be sorted out of all its matches.
  "random_page_cost=1",
];
const startParams = [...PGlite.defaultStartParams, ...SETTINGS.flatMap((setting) => ["-c", setting])];

/** After a kill, the files may be newer than the disk, however old they are. */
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

/** `query` would turn bytes into text, and would first ask for the types of parameters and results. It gives the first row, as text. */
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
    // Whatever is not an error of SQL has brought the database down, which is how it meets a broken file.
    const isSqlError = isObject(error) && typeof error.code === "string" && "severity" in error;
    return { error: messageOf(error), sqlState: isSqlError ? `${error.code}` : "XX000" };
  }
}
