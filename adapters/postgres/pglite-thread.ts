import { mkdirSync, rmSync } from "node:fs";
import { workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { vector } from "@electric-sql/pglite-pgvector";
import { messageOf } from "../../domain/errors.ts";
import { isObject } from "../../domain/json.ts";
import type { Statement } from "../../projections/sql.ts";
import { emptyDatabase } from "./empty-database.ts";
import { conditionOf, markClosed, markOpen } from "./seal.ts";

export type Request =
  | Readonly<{ type: "query"; statement: Statement }>
  | Readonly<{ type: "transaction"; statements: readonly Statement[] }>
  | Readonly<{ type: "close" }>;

/** An error is a value, since its code would not survive being thrown to another thread. */
export type Reply = Readonly<{ rows: readonly unknown[] }> | Readonly<{ error: string; sqlState: string }>;

// The pool puts data of its own first.
const [, folder]: [unknown, string] = workerData;

/** Some file systems keep times in steps of two seconds. */
const FILE_TIME_STEP_MS = 2_000;

/** After a kill, the files may be newer than the disk, however old they are. */
let unsyncedSinceMs = 0;

async function open(): Promise<PGlite> {
  const condition = conditionOf(folder);
  if (condition === "unknown") rmSync(folder, { recursive: true, force: true });
  else markOpen(folder);
  if (condition === "closed") unsyncedSinceMs = Date.now() - FILE_TIME_STEP_MS;
  mkdirSync(folder, { recursive: true });
  const loadDataDir = condition === "unknown" ? await emptyDatabase() : undefined;
  const database = await PGlite.create(folder, { extensions: { vector }, loadDataDir });
  markOpen(folder);
  return database;
}

let opened: Promise<PGlite> | undefined;

async function serve(request: Request): Promise<readonly unknown[]> {
  opened ??= open();
  const database = await opened;
  switch (request.type) {
    case "query":
      return (await database.query(request.statement.text, [...(request.statement.values ?? [])])).rows;
    case "transaction":
      await database.transaction(async (transaction) => {
        for (const { text, values = [] } of request.statements) await transaction.query(text, [...values]);
      });
      return [];
    case "close":
      await database.close();
      markClosed(folder, unsyncedSinceMs);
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
