import { z } from "zod";
import { areSame, EMBEDDERS_PATH, embedders } from "../../../domain/documents/models/embedders.ts";
import { residency } from "../../../domain/documents/models/residency.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { onEvent } from "../../../domain/kernel/process-manager.ts";
import { everyItem } from "../../../projections/kernel/page.ts";
import { SYSTEM } from "../../kernel/identities.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import { defineJob } from "../../kernel/jobs/definition.ts";
import { resultOf } from "../../kernel/jobs/failures.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { asProcess, type Process } from "../../kernel/processes/process.ts";
import type { IngestionHost, ModelsHost } from "../host.ts";
import { initialize, jobsOfRun } from "../ingestion/initialize.ts";
import { bindingNamed } from "../ingestion/run.ts";

/**
 * An event that may have changed which model embeds a partition: a change of its residency, or of the hosts' models.
 */
type Change = Readonly<{ path: string; revision: number }>;

async function bindingsOf(job: JobContext, only: string | undefined): Promise<readonly string[]> {
  const names: string[] = [];
  for await (const { name, partition, hasContentTable } of everyItem((after) => job.mesh.storage.list({ after }))) {
    if (hasContentTable && partition === (only ?? partition)) names.push(name);
  }
  return names;
}

/** Starts a run over the stored text, unless another run is in progress. Returns the jobs of the current run. */
async function startRun(host: IngestionHost, name: string, origin: Origin) {
  const binding = await bindingNamed(host, name);
  if (!binding.run || binding.detachment) return { jobs: [], isNew: true };
  await host.models.outages.recheck(binding.partition, origin);
  const { number } = await initialize(host, name, { ...binding.run, storedOnly: true }, origin);
  return { jobs: Object.values(jobsOfRun(name, binding, number)), isNew: number > binding.run.number };
}

/** A run that began before the change may be using the old model, so this waits for it to end and starts another. */
async function bringUpToDate(host: IngestionHost, job: JobContext, name: string): Promise<void> {
  for (let round = 0; ; round++) {
    const { jobs, isNew } = await job.step(`start ${name} ${round}`, () => startRun(host, name, job.origin));
    for (const path of jobs) {
      const ended = ["succeeded", "failed", "cancelled"].map((status) => ({ node: path, matches: { status } }));
      if ((await job.waitForAny(`await ${path} ${round}`, ended))?.index === 0) continue;
      const { state } = await host.streams.read(jobKind, path);
      if (isNew && state) resultOf(path, state);
      break;
    }
    if (isNew) return;
  }
}

const reEmbedType = defineJob("heddle.re-embed").input(z.object({ partition: z.string().optional() }));

export const reEmbedJob = (host: IngestionHost) =>
  reEmbedType.run(async (job, { partition }) => {
    if (partition !== undefined) {
      // A model that is down may no longer serve the partition.
      await job.step("recheck", async () => void (await host.models.outages.recheck(partition, job.origin)));
    }
    const names = await job.step("list", () => bindingsOf(job, partition));
    await Promise.all(names.map((name) => bringUpToDate(host, job, name)));
  });

/** Enqueues the re-embedding job for a change, and returns its path. All callers get the same job. */
export function followChange(host: Kernel, { path, revision }: Change, origin: Origin): Promise<string> {
  const partition = partitionOf(path);
  const isForAll = path === EMBEDDERS_PATH;
  const options = { partition, id: `_re-embed-${isForAll ? "all-" : ""}${revision}` };
  return host.enqueuer.enqueue(reEmbedType.runElsewhere(), isForAll ? {} : { partition }, options, origin);
}

export const reEmbedding = (host: Kernel): Process =>
  asProcess<Change>(
    {
      name: "re-embedding",
      reactions: [
        onEvent(residency, ["ResidencySet"], ({ path, revision }) => [{ path, revision }]),
        onEvent(embedders, ["EmbeddersChanged"], ({ path, revision }) => [{ path, revision }]),
      ],
    },
    (change, origin) => followChange(host, change, origin),
  );

/**
 * Records the embedding models of a host that has just started. A host that does not run every job type only warns of a
 * difference.
 */
export async function declareEmbedders({ models, streams, warn }: ModelsHost, runsAllJobs: boolean): Promise<void> {
  const own = { models: models.embedders };
  if (areSame((await streams.read(embedders, EMBEDDERS_PATH)).state, own)) return;
  if (runsAllJobs) await streams.execute(embedders, EMBEDDERS_PATH, own, SYSTEM);
  else
    warn(
      "Search may find by exact words only",
      "The documents were embedded with other remote models than are configured here. Check HEDDLE_REMOTE_MODELS.",
    );
}
