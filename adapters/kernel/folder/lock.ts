import { DatabaseSync } from "@photostructure/sqlite";
import { messageOf } from "../../../domain/kernel/errors.ts";

export type Lock = Readonly<{ release(): void }>;

/**
 * Returns undefined if another process holds the lock. Node has no file locks, so this uses SQLite's, which the
 * operating system releases however the process ends.
 */
export function tryLock(file: string): Lock | undefined {
  const database = new DatabaseSync(file);
  try {
    database.exec("pragma journal_mode = memory; begin exclusive");
    return { release: () => database.close() };
  } catch (error) {
    database.close();
    if (messageOf(error).includes("database is locked")) return undefined;
    throw error;
  }
}
