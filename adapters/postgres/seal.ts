import { hash } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";

// PGlite never syncs, and PostgreSQL takes a file that was cut short for a smaller table. So a seal beside the files
// says how they were left: closed, with each file's size and time, or open, which a killed process may leave behind.

const SEAL = "heddle.seal";
const BOOT_TIME_TOLERANCE_S = 10;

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

function sync(file: string): void {
  const descriptor = openSync(file, "r+");
  fsyncSync(descriptor);
  closeSync(descriptor);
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
export function markClosed(folder: string, sinceMs: number): void {
  const files = filesIn(folder);
  for (const { name, stats } of files) if (stats.mtimeMs >= sinceMs) sync(join(folder, name));
  writeFileSync(join(folder, SEAL), closedSeal(files));
}
