import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { PGlite } from "@electric-sql/pglite";
import { packageFile } from "../package-files.ts";

// Initialising a database takes seconds, so the build does it once, and each new data folder unpacks the result.

/** The file name includes PGlite's version, because only that version can open the database. */
async function archivePath(): Promise<string> {
  const { dependencies } = JSON.parse(await readFile(packageFile("package.json"), "utf8"));
  return packageFile("dist", `empty-database-${dependencies["@electric-sql/pglite"]}.tgz`);
}

export const emptyDatabase = async (): Promise<Blob> =>
  new Blob([await readFile(await archivePath())], { type: "application/x-gzip" });

export async function buildEmptyDatabase(): Promise<void> {
  const path = await archivePath();
  if (existsSync(path)) return;
  const database = await PGlite.create();
  const archive = await database.dumpDataDir("gzip");
  await database.close();
  await writeFile(`${path}.part`, Buffer.from(await archive.arrayBuffer()));
  await rename(`${path}.part`, path);
}
