import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { uptime } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";

// PGlite never syncs its files, and PostgreSQL reads a truncated file as a smaller table. So a marker file, the seal,
// records how the files were left. It says "closed", with a hash of each file's size and time, or "open", which is what
// a killed process leaves behind.

const SEAL = "heddle.seal";
const BOOT_TIME_TOLERANCE_S = 10;
/** A new database has a thousand files, and concurrent syncs share the disk's flushes. */
const SYNCS_AT_ONCE = 16;

const bootTimeSeconds = (): number => Math.round(Date.now() / 1000 - uptime());

function filesIn(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name !== SEAL)
    .sort()
    .map((name) => ({ name, stats: statSync(join(folder, name)) }))
    .filter(({ stats }) => stats.isFile());
}

const closedSeal = (files: ReturnType<typeof filesIn>): string =>
  `closed ${hash("sha256", files.map(({ name, stats }) => `${name} ${stats.size} ${Math.round(stats.mtimeMs)}`).join("\n"))}`;

async function sync(file: string): Promise<void> {
  const handle = await open(file, "r+");
  await handle.sync().finally(() => handle.close());
}

/** Files that were left open can be recovered, unless the machine has restarted and may have lost writes. */
export function conditionOf(folder: string): "closed" | "left open" | "unknown" {
  if (!existsSync(join(folder, SEAL))) return "unknown";
  const seal = readFileSync(join(folder, SEAL), "utf8");
  if (!seal.startsWith("open ")) return seal === closedSeal(filesIn(folder)) ? "closed" : "unknown";
  const isSameBoot = Math.abs(Number(seal.slice("open ".length)) - bootTimeSeconds()) <= BOOT_TIME_TOLERANCE_S;
  return isSameBoot ? "left open" : "unknown";
}

export function markOpen(folder: string): void {
  writeFileSync(join(folder, SEAL), `open ${bootTimeSeconds()}`);
}

/** `sinceMs` is when the files were last known to be on the disk. */
export async function markClosed(folder: string, sinceMs: number): Promise<void> {
  const files = filesIn(folder);
  const unsynced = files.filter(({ stats }) => stats.mtimeMs >= sinceMs);
  await pLimit(SYNCS_AT_ONCE).map(unsynced, ({ name }) => sync(join(folder, name)));
  writeFileSync(join(folder, SEAL), closedSeal(files));
}
