import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import { unwritable } from "../folder/unwritable.ts";

export type Database = DatabaseSyncInstance;

const FORMAT_VERSION = 1;
const LOCK_WAIT_MS = 5_000;
const DISK_ERRORS = /disk is full|disk I\/O error/;

// A new row gets the highest position plus one. Truncation keeps each stream's last record, and with it the highest
// position, so none is used twice.
const SCHEMA = `
  CREATE TABLE records (
    position INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    revision INTEGER NOT NULL,
    id TEXT NOT NULL,
    type TEXT NOT NULL,
    metadata TEXT NOT NULL,
    data TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX records_by_stream ON records (stream, revision);
  PRAGMA user_version = ${FORMAT_VERSION};`;

/** Connects to the log in a file, and creates it if the file is missing or empty. Rows come as arrays. */
export function openDatabase(file: string): Database {
  let database: Database | undefined;
  try {
    database = new DatabaseSync(file, { timeout: LOCK_WAIT_MS, returnArrays: true });
    const isNew = checkFormat(database, file) === "new";
    database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
    if (isNew) database.exec(`BEGIN IMMEDIATE; ${SCHEMA} COMMIT`);
    return database;
  } catch (error) {
    database?.close();
    if (error instanceof HeddleError) throw error;
    // Even to read the log, SQLite must write an index beside it.
    throw DISK_ERRORS.test(messageOf(error)) ? unwritable(`The event log ${file}`, error) : unreadable(file, error);
  }
}

export const unreadable = (file: string, cause: unknown): HeddleError =>
  new HeddleError("Unavailable", `The event log ${file} cannot be read: ${messageOf(cause)}.`, { cause });

export function checkFormat(database: Database, file: string): "new" | "current" {
  const [version, tables]: [number, number] = database
    .prepare("SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version")
    .get();
  if (version === FORMAT_VERSION) return "current";
  if (version === 0 && tables === 0) return "new";
  throw new HeddleError(
    "InvalidArgument",
    version > FORMAT_VERSION
      ? `The event log ${file} has format ${version}, and this Heddle reads format ${FORMAT_VERSION}. Upgrade Heddle.`
      : `${file} is another program's database. Choose another data folder.`,
  );
}
