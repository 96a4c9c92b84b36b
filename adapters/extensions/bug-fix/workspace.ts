import { chmod, lstat, mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true }))
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
}

/** Makes the folder writable first, because tools such as Go leave read-only folders behind. */
export async function removeFolder(folder: string): Promise<void> {
  if ((await lstat(folder).catch(() => undefined))?.isDirectory()) await makeWritable(folder);
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** A private folder for one step. What a killed host has left is removed when that step runs again. */
export async function inWorkspace<Result>(key: string, work: (workspace: string) => Promise<Result>): Promise<Result> {
  const place = join(tmpdir(), `heddle-fix-${key}`);
  await removeFolder(place);
  await mkdir(place, { mode: 0o700 });
  return work(await mkdtemp(join(place, "workspace-"))).finally(() => removeFolder(place));
}
