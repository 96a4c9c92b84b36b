import { z } from "zod";
import { document } from "../../../domain/documents/document/document.ts";
import { learner } from "../../../domain/documents/learning/learner.ts";
import { termKinds } from "../../../domain/documents/taxonomy/term.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { onEvent } from "../../../domain/kernel/process-manager.ts";
import { packsOf } from "../../../projections/documents/learning-queries.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import { defineJob, type JobDefinition } from "../../kernel/jobs/definition.ts";
import { defineProcess, type Process } from "../../kernel/processes/process.ts";
import type { DocumentsHost } from "../host.ts";
import { INGEST_QUEUE, INGEST_TIMEOUT_MS } from "../ingestion/run.ts";
import { instruct } from "./forgetting.ts";
import { labellerOf, learnerOf } from "./labeller.ts";
import { relabel, stalePage } from "./relabelling.ts";
import { planTraining, train } from "./training.ts";

/** How long changes gather for one training and one pass. Corrections win at once, and trickle in, so they can wait. */
const GATHER_MS = { edits: 5_000, corrections: 300_000 };

/** Default: every pack that the partition uses. */
const scope = z.object({ pack: z.string().optional() });
type Scope = z.infer<typeof scope>;

const oneAtATime = (name: string) =>
  defineJob(name)
    .input(scope)
    .queue(INGEST_QUEUE)
    .timeout(INGEST_TIMEOUT_MS)
    .concurrencyKey(() => name);

/** The jobs that keep a partition's heads up with its taxonomy and corrections, and its labels up with its heads. */
export class Learning {
  /** Gives the path of the job that relabels after it. A long pass thus holds up no later training. */
  readonly train: JobDefinition<Scope, string>;
  /** Gives the number of documents that it labelled. */
  readonly relabel: JobDefinition<Scope, number>;
  readonly #host: DocumentsHost;
  /** A training that was enqueued with a delay would hold up those behind it in its line, so this job waits for it. */
  readonly #due = defineJob("heddle.learning-due")
    .queue(INGEST_QUEUE)
    .run(async (job) => void (await job.spawn("train", this.train, {})));

  constructor(host: DocumentsHost) {
    this.#host = host;
    this.train = oneAtATime("heddle.train")
      .concurrency(1)
      .run(async (job, input) => {
        for (const pack of await this.#packs(job, input)) await train(host, partitionOf(job.path), pack, job.origin);
        return (await job.spawn("relabel", this.relabel, input)).path;
      });
    this.relabel = oneAtATime("heddle.relabel").run(async (job, input) => {
      let count = 0;
      for (const pack of await this.#packs(job, input)) count += await relabel(host, job, partitionOf(job.path), pack);
      return count;
    });
  }

  get jobs(): readonly JobDefinition[] {
    return [this.#due, this.train, this.relabel];
  }

  /** Schedules a training after each change. */
  get process(): Process {
    const after = (delayMs: number, path: string, matters = true) =>
      matters ? [{ partition: partitionOf(path), delayMs }] : [];
    const reactions = [
      // The three kinds of term share their category.
      onEvent(termKinds.roles, ["TermDefined", "TermRemoved", "TermReset"], ({ path }) => after(GATHER_MS.edits, path)),
      onEvent(document, ["DocumentAnnotated", "DocumentAnnotationWithdrawn"], ({ path, event }) =>
        after(GATHER_MS.corrections, path, event.corrects),
      ),
      onEvent(learner, ["HeadsRolledBack", "HeadsDeleted"], ({ path, event }) =>
        after(GATHER_MS.edits, path, event.type === "HeadsRolledBack" || event.because === "erasure"),
      ),
    ];
    return defineProcess({ name: "learning", reactions }, ({ partition, delayMs }, origin) =>
      this.#schedule(partition, delayMs, origin),
    );
  }

  /** Before an ingest reads anything: its pack may be new to the partition, or have new heads. */
  async trainFor(job: JobContext, pack: string): Promise<void> {
    const partition = partitionOf(job.path);
    const isDue = await job.step("check the heads", async () => {
      const plan = await planTraining(this.#host, partition, pack);
      const { taxonomy, learned } = await labellerOf(this.#host, partition, pack);
      const hasLearned = (await learnerOf(this.#host, partition)).packs[pack]?.version;
      // Corrections alone wait for their own time.
      return plan !== undefined && (plan.lesson.taxonomy !== taxonomy || Boolean(hasLearned && !learned));
    });
    if (!isDue) return;
    await job.spawn("train", this.train, { pack });
    await job.awaitChildren("trained");
  }

  /** At the end of an ingest, so that it leaves no label of older heads behind. */
  async relabelFor(job: JobContext, pack: string): Promise<void> {
    const partition = partitionOf(job.path);
    const isDue = await job.step("check the labels", async () => {
      const { heads } = await labellerOf(this.#host, partition, pack);
      return (await stalePage(this.#host, partition, pack, heads)).length > 0;
    });
    if (isDue) await (await job.spawn("relabel", this.relabel, { pack })).result();
  }

  async #schedule(partition: string, delayMs: number, origin: Origin): Promise<void> {
    const { enqueuer, clock } = this.#host;
    const dueMs = (await instruct(this.#host, partition, { type: "Request", delayMs }, origin))?.dueMs ?? 0;
    await enqueuer.enqueue(
      this.#due,
      undefined,
      { partition, id: `_learning-due-${dueMs}`, delayMs: dueMs - clock.now() },
      origin,
    );
  }

  async #packs(job: JobContext, { pack }: Scope): Promise<readonly string[]> {
    const used = await this.#host.readModels.query((sql) => packsOf(sql, partitionOf(job.path)), "everyHost");
    return used.filter((one) => one === (pack ?? one));
  }
}
