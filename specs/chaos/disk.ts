import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import type { Run } from "./scenarios.ts";
import type { Findings } from "./trial.ts";

const SURVIVES_FULL_DISK = "a full disk gives clear errors, and loses nothing";
const TIMEOUT_MS = 200_000;

const run = ([program, ...args]: readonly string[]) => promisify(execFile)(program, args, { timeout: TIMEOUT_MS });

/** The mount is in the command's own namespace, so it needs no root and disappears when the command ends. */
const onTmpfs = (folder: string) => [
  ...["unshare", "--map-root-user", "--mount", "sh", "-c"],
  ...['mount -t tmpfs -o size=160m tmpfs "$0" && exec "$@"', folder],
];

/** Runs full-disk.js in each way that this machine supports. It fails if the machine supports none. */
export async function disk({ folder, size }: Run): Promise<Findings> {
  const ways = { tmpfs: onTmpfs, limit: () => ["prlimit"] };
  const findings = { figures: {}, violations: [] };
  const play = async (way: string) => {
    const place = join(folder, way);
    mkdirSync(place);
    const launch = (...command: string[]) => run([...ways[way](place), ...command]);
    if (!(await launch("true").catch(() => false))) return;
    await launch(process.execPath, packageFile("specs/chaos/full-disk.js"), place, way).catch(({ message }) =>
      findings.violations.push({ invariant: SURVIVES_FULL_DISK, detail: message }),
    );
    findings.figures[`filled by ${way}`] = "done";
  };
  await Promise.all(size.diskFillers.map(play));
  if (Object.keys(findings.figures).length === 0) {
    findings.violations.push({ invariant: SURVIVES_FULL_DISK, detail: "This check needs unshare or prlimit." });
  }
  return findings;
}
