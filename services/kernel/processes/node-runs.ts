import { z } from "zod";
import { readsOf } from "../../../domain/kernel/access/reads.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError, hasCode, messageOf } from "../../../domain/kernel/errors.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import type { Failure } from "../../../domain/kernel/job/failure.ts";
import { jobPath } from "../../../domain/kernel/job/job.ts";
import type { RetryPolicy } from "../../../domain/kernel/job/retry-policy.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import type { ProcessManager } from "../../../domain/kernel/process-manager.ts";
import type { Ending, Run, RunCommand } from "../../../domain/kernel/run.ts";
import { derivedId } from "../derived-id.ts";
import type { JobContext } from "../jobs/context.ts";
import { defineJob, type JobDefinition } from "../jobs/definition.ts";
import { FinalError, failureOf } from "../jobs/failures.ts";
import { ownJobId } from "../jobs/own-ids.ts";
import type { Kernel } from "../kernel.ts";
import { isFinalRefusal, type Process } from "./process.ts";

/** A job type, and the process that enqueues its jobs. */
export type DrivenJob = Readonly<{ job: JobDefinition; process: Process }>;

/** Splits driven jobs into the `jobs` and `processes` that a module's `start` returns. */
export const jobsAndProcesses = (driven: readonly DrivenJob[]) => ({
  jobs: driven.map(({ job }) => job),
  processes: driven.map(({ process }) => process),
});

/** How the jobs of a watcher, an activity or a responder are run. The defaults are those of any job. */
export type RunPolicy = Readonly<{ retries?: Partial<RetryPolicy>; timeoutMs?: number; queue?: string }>;

const runInput = z.object({ path: z.string(), run: z.number(), fingerprint: z.string().optional() });
/** The input of a job that `NodeRuns` enqueues: the node's path, and the number of the run. */
export type RunInput = z.output<typeof runInput>;

type Behaviour = RunPolicy &
  Readonly<{
    jobType: string;
    concurrency?: number;
    /** Does the work. It must record its own success on the node. */
    work(job: JobContext, input: RunInput): Promise<void>;
    /**
     * Records a failure or cancellation on the node. It may be called more than once, and after a newer run has begun.
     */
    end(run: Run & { retries: number }, ending: Ending, origin: Origin): Promise<unknown>;
  }>;

/**
 * Enqueues a job about a node, in its partition, if the origin has Execute on that node. Returns a final refusal
 * instead of throwing it.
 */
export async function enqueueAbout(
  host: Kernel,
  definition: JobDefinition,
  { path, id, input }: Readonly<{ path: string; id: string; input: unknown }>,
  origin: Origin,
): Promise<Failure | undefined> {
  try {
    await host.enqueuer.enqueue(definition, input, { id, partition: partitionOf(path) }, origin, path);
    return undefined;
  } catch (error) {
    if (isFinalRefusal(error)) return failureOf(error);
    throw error;
  }
}

/**
 * Throws `StaleLease` unless the job is still running. A handler keeps running after its job is cancelled or times out,
 * and must not then record success on the node.
 */
export async function requireLease(host: Kernel, { path, epoch }: JobContext): Promise<void> {
  const { state } = await host.streams.read(jobKind, path);
  if (state?.status !== "running" || state.epoch !== epoch) {
    throw new HeddleError("StaleLease", `${path} is no longer running under epoch ${epoch}.`);
  }
}

/**
 * Runs the work that nodes request as jobs, one at a time per node, and makes sure that every outcome is recorded on
 * the node.
 */
export class NodeRuns {
  readonly job: JobDefinition;
  readonly #host: Kernel;
  readonly #behaviour: Behaviour;

  constructor(host: Kernel, behaviour: Behaviour) {
    const { jobType, retries = {}, timeoutMs, queue, concurrency } = behaviour;
    this.#host = host;
    this.#behaviour = behaviour;
    let builder = defineJob(jobType)
      .input(runInput)
      .retries(retries)
      .concurrencyKey(({ path }) => derivedId(jobType, path));
    if (timeoutMs !== undefined) builder = builder.timeout(timeoutMs);
    if (queue !== undefined) builder = builder.queue(queue);
    if (concurrency !== undefined) builder = builder.concurrency(concurrency);
    this.job = builder.run(async (job, input) => {
      if (job.path !== this.jobOf(input))
        throw new FinalError(`A job of type ${jobType} cannot be enqueued directly. Only its node can request it.`);
      await behaviour.work(job, input).catch((error) => {
        // Otherwise the job would park until the right is granted, and its node would not show why.
        if (!hasCode(error, "AccessDenied")) throw error;
        throw Object.assign(new FinalError(messageOf(error)), { code: "AccessDenied" });
      });
    });
  }

  /** Returns the job type, together with a process that runs the manager's commands. */
  drivenBy(manager: ProcessManager<RunCommand>): DrivenJob {
    const process: Process<RunCommand> = { ...manager, perform: (command, origin) => this.perform(command, origin) };
    return { job: this.job, process };
  }

  jobOf(run: Run): string {
    return jobPath(partitionOf(run.path), this.#idOf(run));
  }

  async perform(command: RunCommand, origin: Origin): Promise<unknown> {
    if (command.type === "Enqueue") return this.#enqueue(command, origin);
    const { streams, access } = this.#host;
    const { path, run } = command;
    const { state } = await streams.read(jobKind, this.jobOf(command));
    const end = (ending: Ending) => this.#behaviour.end({ path, run, retries: state?.retries ?? 0 }, ending, origin);
    if (command.type === "Cancel") {
      if (state) await streams.execute(jobKind, this.jobOf(command), { type: "Cancel" }, origin);
      return end({ status: "Cancelled" });
    }
    // Uses the job's current state, because it may have been retried since the event.
    if (state?.status === "cancelled") return end({ status: "Cancelled" });
    if (state?.status !== "failed" || !state.failure) return undefined;
    const job = this.jobOf(command);
    // The message may quote what the job read, and every reader of the node is shown it.
    const mayQuote = await access.records.mayPublish(path, readsOf(job, state));
    const failure = mayQuote ? state.failure : { code: state.failure.code, message: `Its job failed. See ${job}.` };
    return end({ status: "Failed", failure });
  }

  async #enqueue(command: Extract<RunCommand, { type: "Enqueue" }>, origin: Origin): Promise<unknown> {
    const { path, run, fingerprint, retries = 0 } = command;
    const work = { path, id: this.#idOf(command), input: { path, run, fingerprint } };
    const failure = await enqueueAbout(this.#host, this.job, work, { ...origin, ...command.as });
    if (failure) return this.#behaviour.end({ path, run, retries }, { status: "Failed", failure }, origin);
    if (retries === 0) return undefined;
    const { streams } = this.#host;
    const { state } = await streams.read(jobKind, this.jobOf(command));
    const isOwed = state?.status === "failed" && state.retries < retries;
    return isOwed && streams.execute(jobKind, this.jobOf(command), { type: "Retry" }, origin);
  }

  #idOf({ path, run }: Run): string {
    return ownJobId(this.#behaviour.jobType, path, run);
  }
}

/** Refuses work whose job type the log's only host has not loaded, because it would wait forever. */
export function requireRunner({ isSoleHost, dispatcher, jobTypes }: Kernel, jobType: string, what: string): void {
  if (isSoleHost && dispatcher && !jobTypes.has(jobType)) {
    throw new HeddleError("InvalidArgument", `Nothing would run ${what}.`);
  }
}
