import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const removeFolder = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 3 });

/** A private folder for one step. What a killed host has left is removed when that step runs again. */
export async function onBench<Result>(key: string, work: (bench: string) => Promise<Result>): Promise<Result> {
  const place = join(tmpdir(), `heddle-fix-${key}`);
  await removeFolder(place);
  await mkdir(place, { mode: 0o700 });
  return work(await mkdtemp(join(place, "bench-"))).finally(() => removeFolder(place));
}
