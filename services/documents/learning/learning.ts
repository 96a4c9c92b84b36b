import { z } from "zod";
import { document } from "../../../domain/documents/document/document.ts";
import { learner } from "../../../domain/documents/learning/learner.ts";
import { termKinds } from "../../../domain/documents/taxonomy/term.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { onEvent } from "../../../domain/kernel/process-manager.ts";
import { packsOf } from "../../../projections/documents/learning-queries.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import { defineJob, type JobDefinition } from "../../kernel/jobs/definition.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { asProcess, type Process } from "../../kernel/processes/process.ts";
import type { LabellingHost, LabelsHost } from "../host.ts";
import { defineIngestJob, INGEST_QUEUE } from "../queue.ts";
import { commandLearner } from "./forgetting.ts";
import { labellerOf, learnerOf } from "./labeller.ts";
import { currentLabeller, relabel, stalePage } from "./relabelling.ts";
import { planTraining, train } from "./training.ts";

/**
 * How long changes are batched before one training run. Corrections can wait longer, since they apply at once and
 * arrive slowly.
 */
const GATHER_MS = { edits: 5_000, corrections: 300_000 };

/** Default: every pack that the partition uses. */
const scope = z.object({ pack: z.string().optional() });
type Scope = z.infer<typeof scope>;

const oneAtATime = (name: string) =>
  defineIngestJob(name)
    .input(scope)
    .concurrencyKey(() => name);

const trainType = oneAtATime("heddle.train").concurrency(1);
const relabelType = oneAtATime("heddle.relabel");

/**
 * Returns the path of the job that relabels afterwards. That is a separate job, so a long pass does not delay later
 * training.
 */
export const TRAIN = trainType.runElsewhere();

/** Returns the number of relabelled documents. */
export const RELABEL = relabelType.runElsewhere();

/** A delayed training job would block later ones with the same concurrency key, so this job takes the delay instead. */
const due = defineJob("heddle.learning-due")
  .queue(INGEST_QUEUE)
  .run(async (job) => void (await job.spawn("train", TRAIN, {})));

async function packsIn(host: Kernel, job: JobContext, { pack }: Scope): Promise<readonly string[]> {
  const used = await host.readModels.query((sql) => packsOf(sql, partitionOf(job.path)), "everyHost");
  return used.filter((one) => one === (pack ?? one));
}

/**
 * The jobs that train a partition's heads on its taxonomy and corrections, and relabel its documents with the new
 * heads.
 */
export const learningJobs = (host: LabellingHost): readonly JobDefinition[] => [
  due,
  trainType.run(async (job, input) => {
    for (const pack of await packsIn(host, job, input)) await train(host, partitionOf(job.path), pack, job.origin);
    return (await job.spawn("relabel", RELABEL, input)).path;
  }),
  relabelType.run(async (job, input) => {
    let count = 0;
    for (const pack of await packsIn(host, job, input)) count += await relabel(host, job, partitionOf(job.path), pack);
    return count;
  }),
];

/** Schedules a training after each change. */
export function learningProcess(host: Kernel): Process {
  const after = (delayMs: number, path: string, matters = true) =>
    matters ? [{ partition: partitionOf(path), delayMs }] : [];
  const reactions = [
    // All kinds of term share their category.
    onEvent(termKinds.roles, ["TermDefined", "TermRemoved", "TermReset"], ({ path }) => after(GATHER_MS.edits, path)),
    onEvent(document, ["DocumentAnnotated", "DocumentAnnotationWithdrawn", "DocumentErased"], ({ path, event }) =>
      event.type === "DocumentErased"
        ? after(GATHER_MS.edits, path, event.hadTaught === true)
        : after(GATHER_MS.corrections, path, event.corrects),
    ),
    onEvent(learner, ["HeadsRolledBack", "HeadsDeleted"], ({ path, event }) =>
      after(GATHER_MS.edits, path, event.type === "HeadsRolledBack" || event.because === "erasure"),
    ),
  ];
  return asProcess({ name: "learning", reactions }, async ({ partition, delayMs }, origin) => {
    const dueMs = (await commandLearner(host, partition, { type: "Request", delayMs }, origin))?.dueMs ?? 0;
    const options = { partition, id: `_learning-due-${dueMs}`, delayMs: dueMs - host.clock.now() };
    await host.enqueuer.enqueue(due, undefined, options, origin);
  });
}

/** Trains before an ingest reads anything, since its pack may be new to the partition or have new heads. */
export async function trainFor(host: LabelsHost, job: JobContext, pack: string): Promise<void> {
  const partition = partitionOf(job.path);
  const isDue = await job.step("check the heads", async () => {
    const plan = await planTraining(host, partition, pack);
    const { taxonomy, learned } = await labellerOf(host, partition, pack);
    const hasLearned = (await learnerOf(host, partition)).packs[pack]?.version;
    // If only corrections are pending, they wait for their scheduled training.
    return plan !== undefined && (plan.lesson.taxonomy !== taxonomy || Boolean(hasLearned && !learned));
  });
  if (!isDue) return;
  await job.spawn("train", TRAIN, { pack });
  await job.awaitChildren("trained");
}

/** Relabels at the end of an ingest, so that no labels from older heads remain. */
export async function relabelFor(host: LabelsHost, job: JobContext, pack: string): Promise<void> {
  const partition = partitionOf(job.path);
  const isDue = await job.step("check the labels", async () => {
    const { labeller } = await currentLabeller(host, partition, pack);
    return (await stalePage(host, partition, pack, labeller)).length > 0;
  });
  if (isDue) await (await job.spawn("relabel", RELABEL, { pack })).result();
}
