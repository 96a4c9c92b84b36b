import { learnerPath, storedVersions, type Trial } from "../../../domain/documents/learning/learner.ts";
import { SYSTEM } from "../../kernel/identities.ts";
import { JobHandle } from "../../kernel/jobs/job-handle.ts";
import { requireUnpaused } from "../../kernel/queues/paused.ts";
import type { Caller, LabelsHost } from "../host.ts";
import { labellerOf, learnerOf } from "../learning/labeller.ts";
import { TRAIN } from "../learning/learning.ts";
import { planTraining } from "../learning/training.ts";
import { INGEST_QUEUE } from "../queue.ts";
import { type PackScope, packIn, partitionIn } from "../taxonomy/pack-scope.ts";

/** The versions of the heads that a partition has trained for one pack. */
export type HeadsView = Readonly<{
  pack: string;
  /** The number of the version in use, or 0 for the pack's own heads. */
  inUse: number;
  /** Whether there are changes or corrections that no training has seen yet. */
  isBehind: boolean;
  /** The scores of the last training run, whether or not its heads were adopted. */
  trial?: Trial | undefined;
  /**
   * The stored versions, oldest first. `documents` counts the corrected documents, including those held out for
   * testing.
   */
  versions: readonly Readonly<{ number: number; taxonomy: string; documents: number; trial?: Trial | undefined }>[];
}>;

export async function headsOf({ host, origin }: Caller<LabelsHost>, scope: PackScope): Promise<HeadsView> {
  const partition = partitionIn(scope);
  await host.access.require(origin, "Read", learnerPath(partition));
  const pack = await packIn(host, scope);
  const isBehind = (await planTraining(host, partition, pack)) !== undefined;
  const state = await learnerOf(host, partition);
  const versions = storedVersions(state, pack).map(({ number, taxonomy, learnedFrom, trial }) => {
    return { number, taxonomy, documents: learnedFrom.length, trial };
  });
  const inUse = (await labellerOf(host, partition, pack)).learned?.number ?? 0;
  return { pack, inUse, isBehind, trial: state.packs[pack]?.trial, versions };
}

/** Trains and relabels now, and returns the number of relabelled documents. */
export async function learnNow({ host, origin }: Caller<LabelsHost>, scope: PackScope): Promise<number> {
  const partition = partitionIn(scope);
  await requireUnpaused(host, partition, INGEST_QUEUE, "The training");
  const training = await host.enqueuer.enqueue(TRAIN, { pack: scope.pack }, { partition }, origin);
  const relabelling = await new JobHandle<string>(host, SYSTEM, training).result();
  return new JobHandle<number>(host, SYSTEM, relabelling).result();
}
