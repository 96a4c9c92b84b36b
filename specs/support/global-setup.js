import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * Creates an empty database for specs to copy, because unpacking one takes a second and copying it takes a fifth of
 * that.
 */
export default async function createEmptyDatabase() {
  const { openPglite } = await import("../../dist/adapters/kernel/postgres/pglite.js");
  const folder = mkdtempSync(join(tmpdir(), "heddle-empty-database-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const database = openPglite(folder);
  await database.query({ text: "select 1" });
  await database.close();
  process.env.HEDDLE_TEST_EMPTY_DATABASE = folder;
}
