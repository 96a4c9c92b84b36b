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
  /** The same each time this step of this job runs. Hand it to outside systems, since a crash can repeat a step. */
  idempotencyKey: string;
  signal: AbortSignal;
}>;

/** What a job's handler works with. Steps, waits and children are known by name, so their order may change. */
export class JobContext {
  readonly #host: Kernel;
  readonly #invocation: Invocation;

  constructor(host: Kernel, invocation: Invocation) {
    this.#host = host;
    this.#invocation = invocation;
  }

  /** Adds a module's method to the contexts of one host, which has a subclass of its own for that. */
  static offer(name: string, host: Kernel, method: (host: never, invocation: Invocation, ...args: never[]) => unknown) {
    // biome-ignore lint/complexity/noThisInStatic: it is the subclass that gets the method.
    Object.assign(this.prototype, {
      [name](this: JobContext, ...args: never[]) {
        return method(host as never, this.#invocation, ...args);
      },
    });
  }

  get path(): string {
    return this.#invocation.path;
  }

  /** Counts from 1. */
  get attempt(): number {
    return this.#invocation.job.attempt;
  }

  /** Rises with each start. Pass it along with a write elsewhere, to shut out a predecessor that is still running. */
  get epoch(): number {
    return this.#invocation.job.epoch;
  }

  /** Aborts when the job is cancelled, times out or passes to another host, and when a stop's grace runs out. */
  get signal(): AbortSignal {
    return this.#invocation.signal;
  }

  /** Whoever enqueued the job, with the job as the cause. */
  get origin(): Origin {
    return this.#invocation.origin;
  }

  /** The mesh as the job's `origin` sees it. */
  get mesh(): Mesh {
    return this.#host.meshFor(this.origin);
  }

  /** The rung of the declared ladder for this attempt. */
  get model(): string | undefined {
    const { modelLadder } = this.#invocation.definition;
    return modelLadder[Math.min(this.attempt, modelLadder.length) - 1];
  }

  /** Adds a line to the job's log. A resumed job does not log again what it logged on its way to a stored step. */
  log(message: string, level: LogLevel = "info"): void {
    this.#invocation.reporter.log(message, level);
  }

  /**
   * Adds text to the log as it is, such as a program's output, and gives the log's length once it is durable. With
   * the `offset` at which it starts, text that the log holds already is skipped, and a gap is a `Conflict`.
   */
  appendLog(text: string, { offset }: Readonly<{ offset?: number }> = {}): Promise<number> {
    return this.#invocation.reporter.append(text, offset);
  }

  progress(progress: Progress): void {
    this.#invocation.reporter.progress(progress);
  }

  /**
   * Call it in the step that did the spending. Past the declared budget it throws, and the job fails for good. So it
   * does for tokens without a cost under a cost budget.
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

  /** Runs the work unless it has completed before, and gives its stored result, which must be plain JSON. */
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

  /** Enqueues a child in the same partition, once for this name. With an `id`, once for all who use that id. */
  spawn<Input, Result>(
    name: string,
    definition: JobType<Input, Result>,
    input: Input,
    options: SpawnOptions = {},
  ): Promise<ChildJob<Result>> {
    return this.#invocation.children.spawn(name, definition, input, options);
  }

  /** Enqueues a child for each input, as one step however many they are. Follow it with `awaitChildren`. */
  spawnAll<Input>(
    name: string,
    definition: JobType<Input>,
    inputs: readonly Input[],
    options: SpawnOptions = {},
  ): Promise<void> {
    return this.#invocation.children.spawnAll(name, definition, inputs, options);
  }

  /** Parks until no more than `atMost` children are unfinished. Tells how many have failed or been cancelled. */
  awaitChildren(name: string, atMost = 0): Promise<{ failed: number }> {
    return this.#invocation.children.awaitAllBut(name, atMost);
  }

  /** Parks for this long, across restarts. */
  async sleep(name: string, durationMs: number): Promise<void> {
    await this.waitForAny(name, [], { timeoutMs: durationMs });
  }

  /** Parks until one of the conditions holds, and tells which. Gives null if the time is up first. */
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
