import type { Database } from "../../../services/kernel/ports/database.ts";
import type { Warn } from "../../../services/kernel/ports/warn.ts";
import { openPglite } from "./pglite.ts";

/** Connects to the PostgreSQL server at the URL. Without a URL, it opens PGlite in the folder. */
export async function openDatabase(url: string | undefined, folder: string, warn: Warn): Promise<Database> {
  return url ? (await import("./postgres.ts")).connectPostgres(url, warn) : openPglite(folder);
}
