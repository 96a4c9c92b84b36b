import type { Origin } from "../../../domain/kernel/envelope.ts";
import { overrun, type Spending, unpriced } from "../../../domain/kernel/job/budget.ts";
import type { Progress } from "../../../domain/kernel/job/job.ts";
import type { LogLevel } from "../../../domain/kernel/job/job-log.ts";
import { spending } from "../../../domain/kernel/job/spending-schema.ts";
import { type Condition, conditionFault, type WaitOutcome, withStoredPath } from "../../../domain/kernel/job/wait.ts";
import { parseArgument, refuseUnknownOptions } from "../../../domain/kernel/parse-argument.ts";
import { derivedId } from "../derived-id.ts";
import type { Kernel } from "../kernel.ts";
import type { Mesh } from "../mesh.ts";
import type { ChildJob, SpawnOptions } from "./children.ts";
import { awaitedLater, FinalError, final } from "./failures.ts";
import type { Invocation } from "./invocation.ts";
import type { JobType } from "./job-type.ts";
import { beginWatching } from "./node-watch.ts";
import { requireReadableTargets } from "./wait-access.ts";

export type StepContext = Readonly<{
  /** This key is the same each time the step runs. Pass it to external systems, because a crash can repeat a step. */
  idempotencyKey: string;
  signal: AbortSignal;
}>;

/**
 * The first argument of a job's handler, which runs steps, waits and child jobs. Each of those is identified by its
 * name, so a new version of the handler may reorder them.
 */
export class JobContext {
  readonly #host: Kernel;
  readonly #invocation: Invocation;

  constructor(host: Kernel, invocation: Invocation) {
    this.#host = host;
    this.#invocation = invocation;
  }

  /** Adds a module's method to the job contexts of one host. Each host has its own subclass for this purpose. */
  static offer(name: string, host: Kernel, method: (host: never, invocation: Invocation, ...args: never[]) => unknown) {
    // biome-ignore lint/complexity/noThisInStatic: it is the subclass that gets the method.
    Object.assign(this.prototype, {
      [name](this: JobContext, ...args: never[]) {
        return method(host as never, this.#invocation, ...args);
      },
    });
  }

  /** The path of the job's node. */
  get path(): string {
    return this.#invocation.path;
  }

  /** The number of this attempt, counted from 1. */
  get attempt(): number {
    return this.#invocation.job.attempt;
  }

  /**
   * A number that rises each time the job starts. Send it with writes to other systems, so that they can reject an
   * earlier run that is still going.
   */
  get epoch(): number {
    return this.#invocation.job.epoch;
  }

  /** Aborts when the job is cancelled, times out or moves to another host, or its host's `stopGraceMs` runs out. */
  get signal(): AbortSignal {
    return this.#invocation.signal;
  }

  /** The identity that enqueued the job, with this job as the cause. */
  get origin(): Origin {
    return this.#invocation.origin;
  }

  /** A mesh with the rights of the identity that enqueued the job. */
  get mesh(): Mesh {
    return this.#host.meshFor(this.origin);
  }

  /** The model for this attempt, from the job type's `modelLadder`. */
  get model(): string | undefined {
    const { modelLadder } = this.#invocation.definition;
    return modelLadder[Math.min(this.attempt, modelLadder.length) - 1];
  }

  /** Adds a line to the job's log. A resumed job does not repeat the lines that it logged before a stored step. */
  log(message: string, level: LogLevel = "info"): void {
    this.#invocation.reporter.log(message, level);
  }

  /**
   * Appends raw text, such as a program's output, to the job's log. Resolves to the log's length once the text is
   * stored. With an `offset`, text that the log already holds is skipped, and a gap throws `Conflict`.
   */
  appendLog(text: string, { offset }: Readonly<{ offset?: number }> = {}): Promise<number> {
    return this.#invocation.reporter.append(text, offset);
  }

  /** Reports how much of its work the job has done, for those who watch it. */
  progress(progress: Progress): void {
    this.#invocation.reporter.progress(progress);
  }

  /**
   * Records tokens or costs against the job's budget. Call it in the step that spent them. It throws, and the job fails
   * without a retry, if the budget is exceeded, or if a cost budget is given tokens without a cost.
   */
  async spend(given: Spending): Promise<void> {
    const spent = parseArgument(spending, given, "The spending");
    const { budget } = this.#invocation.definition;
    const { head } = await this.#invocation.report({ type: "Spend", spent });
    const why = overrun(head.state?.spent ?? {}, budget) ?? unpriced(spent, budget);
    if (!why) return;
    const error = new FinalError(why);
    this.#invocation.fail(error); // A handler that catches it must not go on spending.
    throw error;
  }

  /**
   * Runs `work` and stores its result, which must be plain JSON. If a step of this name has already completed, it
   * returns the stored result instead.
   */
  step<Result>(name: string, work: (step: StepContext) => Result | Promise<Result>): Promise<Result> {
    const invocation = this.#invocation;
    const result = invocation.calls.step(name, () =>
      work({
        get idempotencyKey() {
          return derivedId(invocation.origin.correlation, invocation.path, name);
        },
        get signal() {
          return invocation.signal;
        },
      }),
    );
    return awaitedLater(result);
  }

  /** Enqueues a child job in the same partition, once for this name. Callers that pass the same `id` share one job. */
  spawn<Input, Result>(
    name: string,
    definition: JobType<Input, Result>,
    input: Input,
    options: SpawnOptions = {},
  ): Promise<ChildJob<Result>> {
    return this.#invocation.children.spawn(name, definition, input, options);
  }

  /** Enqueues a child job for each input, all as one step. Follow it with `awaitChildren`. */
  spawnAll<Input>(
    name: string,
    definition: JobType<Input>,
    inputs: readonly Input[],
    options: SpawnOptions = {},
  ): Promise<void> {
    return this.#invocation.children.spawnAll(name, definition, inputs, options);
  }

  /** Parks until at most `atMost` children are unfinished. Returns how many have failed or been cancelled. */
  awaitChildren(name: string, atMost = 0): Promise<{ failed: number }> {
    return this.#invocation.children.awaitAllBut(name, atMost);
  }

  /** Parks the job for this long. The wait survives restarts, and holds no slot. */
  async sleep(name: string, durationMs: number): Promise<void> {
    await this.waitForAny(name, [], { timeoutMs: durationMs });
  }

  /** Parks until one of the conditions is met, and returns which one. Returns null if `timeoutMs` passes first. */
  async waitForAny(
    name: string,
    any: readonly Condition[],
    options: { timeoutMs?: number } = {},
  ): Promise<WaitOutcome> {
    final(() => refuseUnknownOptions(options, ["timeoutMs"]));
    const { timeoutMs } = options;
    if (timeoutMs === undefined ? any.length === 0 : !Number.isFinite(timeoutMs)) {
      throw new FinalError(`The wait "${name}" could never end: give it a condition, or a finite time.`);
    }
    const fault = any.map(conditionFault).find(Boolean);
    if (fault) throw new FinalError(`The wait "${name}" has a condition that could never hold: ${fault}.`);
    const conditions = any.map(withStoredPath);
    return this.#invocation.calls.wait(name, async () => {
      await requireReadableTargets(this.#host, this.origin, conditions);
      const deadlineMs = timeoutMs === undefined ? undefined : this.#host.clock.now() + timeoutMs;
      return { name, any: conditions, deadlineMs, from: await beginWatching(this.#host, conditions) };
    });
  }
}
