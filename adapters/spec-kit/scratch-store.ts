import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Every setting is given, so that no environment variable can lead a test to real data. */
export async function scratchStore(eventStoreUrl = "") {
  const data = await mkdtemp(join(tmpdir(), "heddle-stage-"));
  return { data, eventStoreUrl, eventStoreNamespace: `spec_${randomUUID().replaceAll("-", "")}`, postgresUrl: "" };
}

export const removeScratch = (data: string): Promise<void> => rm(data, { recursive: true, force: true, maxRetries: 3 });
