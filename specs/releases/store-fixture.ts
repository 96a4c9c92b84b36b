import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import { openMesh } from "../../adapters/sdk/index.ts";

/** Saves the log of a closed data folder, its export and its digest as a fixture. It never overwrites one. */
export async function storeFixture(data: string, family: string, name: string) {
  if (!name) throw new Error("Give the fixture a name, such as the version of the release.");
  const target = packageFile("specs/fixtures", family, name);
  const exported = join(data, "..", "export.jsonl");
  const reader = await openMesh({ data, runJobs: false });
  const { events, digest } = await reader.exportLog(exported);
  await reader.close();
  mkdirSync(target, { recursive: true });
  writeFileSync(join(target, "log.sqlite.gz"), gzipSync(readFileSync(join(data, "log.sqlite"))), { flag: "wx" });
  writeFileSync(join(target, "export.jsonl.gz"), gzipSync(readFileSync(exported)));
  writeFileSync(join(target, "digest.json"), `${JSON.stringify({ events, digest })}\n`);
}
