import { z } from "zod";
import { type Outage, outage, outagePath } from "../../../domain/documents/models/outage.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { SYSTEM } from "../../kernel/identities.ts";
import { BlockedError } from "../../kernel/jobs/blocked.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import { defineJob } from "../../kernel/jobs/definition.ts";
import type { Kernel } from "../../kernel/kernel.ts";

const FIRST_DELAY_MS = 1_000;
const DELAY_MAX_MS = 300_000;

/** Also returns false for a model that the partition no longer uses. */
type IsStillDown = (partition: string, model: string, signal: AbortSignal | undefined) => Promise<boolean>;

/** No event signals that a model has recovered, so one job polls it on behalf of all the parked jobs of a partition. */
export class Outages {
  readonly #host: Kernel;
  readonly #isStillDown: IsStillDown;

  readonly job = defineJob("heddle.await-model")
    .input(z.object({ outage: z.int() }))
    .run(async (job, { outage: number }) => {
      const partition = partitionOf(job.path);
      const ended = [{ node: outagePath(partition), matches: { status: "over" } }];
      for (let round = 0; ; round++) {
        const timeoutMs = Math.min(DELAY_MAX_MS, FIRST_DELAY_MS * 2 ** round);
        await job.waitForAny(`pause ${round}`, ended, { timeoutMs });
        const lasts = async () => (await this.recheck(partition, job.origin, job.signal))?.number === number;
        if (!(await job.step(`check ${round}`, lasts))) return;
      }
    });

  constructor(host: Kernel, isStillDown: IsStillDown) {
    this.#host = host;
    this.#isStillDown = isStillDown;
  }

  async current(partition: string): Promise<Outage | undefined> {
    const { state } = await this.#host.streams.read(outage, outagePath(partition));
    return state?.status === "down" ? state : undefined;
  }

  /** Records an outage, and returns the error that parks the job. */
  async report(job: JobContext, partition: string, model: string, reason: string): Promise<Error> {
    const command = { type: "Report", model, reason } as const;
    const { head } = await this.#host.streams.execute(outage, outagePath(partition), command, job.origin);
    const number = head.state?.number ?? 0;
    // Every job that parks enqueues it, in case the first died between the two writes.
    const options = { partition, id: `_await-model-${number}` };
    await this.#host.enqueuer.enqueue(this.job, { outage: number }, options, { ...SYSTEM, cause: job.origin.cause });
    return new BlockedError({ kind: "model", node: outagePath(partition), outage: number, reason });
  }

  /** Parks a job at once during a known outage, so that it does not wait for its own timeout. */
  async blockIfDown(job: JobContext, partition: string, model: string): Promise<void> {
    const state = await this.current(partition);
    if (state?.model === model) throw await this.report(job, partition, model, state.reason);
  }

  /**
   * Ends a partition's outage if the model has recovered, which resumes its jobs. Returns the outage if it continues.
   */
  async recheck(partition: string, origin: Origin, signal?: AbortSignal): Promise<Outage | undefined> {
    const state = await this.current(partition);
    if (!state) return undefined;
    if (await this.#isStillDown(partition, state.model, signal)) return state;
    await this.#host.streams.execute(outage, outagePath(partition), { type: "End", number: state.number }, origin);
    return undefined;
  }
}
