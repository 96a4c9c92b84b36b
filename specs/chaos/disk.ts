import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import type { Run } from "./scenes.ts";
import type { Findings } from "./trial.ts";

const BORNE = "a full disk gives clear errors, and loses nothing";
const PATIENCE_MS = 200_000;

const run = ([program, ...args]: readonly string[]) => promisify(execFile)(program, args, { timeout: PATIENCE_MS });

/** The mount is in a namespace of the command's own, so it needs no root, and is gone when the command is. */
const onTmpfs = (folder: string) => [
  ...["unshare", "--map-root-user", "--mount", "sh", "-c"],
  ...['mount -t tmpfs -o size=160m tmpfs "$0" && exec "$@"', folder],
];

/** Plays full-disk.js in each of the ways that this machine allows. Only with none is that a failure. */
export async function disk({ folder, size }: Run): Promise<Findings> {
  const ways = { tmpfs: onTmpfs, limit: () => ["prlimit"] };
  const findings = { figures: {}, violations: [] };
  const play = async (way: string) => {
    const place = join(folder, way);
    mkdirSync(place);
    const launch = (...command: string[]) => run([...ways[way](place), ...command]);
    if (!(await launch("true").catch(() => false))) return;
    await launch(process.execPath, packageFile("specs/chaos/full-disk.js"), place, way).catch(({ message }) =>
      findings.violations.push({ invariant: BORNE, detail: message }),
    );
    findings.figures[`filled by ${way}`] = "played";
  };
  await Promise.all(size.diskFillers.map(play));
  if (Object.keys(findings.figures).length === 0) {
    findings.violations.push({ invariant: BORNE, detail: "It cannot be tried without unshare or prlimit." });
  }
  return findings;
}
