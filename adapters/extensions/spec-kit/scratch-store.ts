import { randomUUID } from "node:crypto";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** The name of the store that holds a test system's containers. */
export const SCRATCH_STORE = "scratch";

export type Scratch = Awaited<ReturnType<typeof scratchStore>>;

/** Containers are kept outside the data folder, because that folder is never ingested. */
export const containersBeside = (data: string): string => join(dirname(data), "containers");

/** Every setting is given, so that no environment variable can lead a test to real data. */
export async function scratchStore(eventStoreUrl = "") {
  const data = join(await mkdtemp(join(tmpdir(), "heddle-stage-")), "data");
  await mkdir(containersBeside(data));
  return { data, eventStoreUrl, eventStoreNamespace: `spec_${randomUUID().replaceAll("-", "")}`, postgresUrl: "" };
}

export const removeScratch = ({ data }: Scratch): Promise<void> =>
  rm(dirname(data), { recursive: true, force: true, maxRetries: 3 });
