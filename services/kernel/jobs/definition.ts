import { z } from "zod";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Requirements } from "../../../domain/kernel/instance/instance.ts";
import type { Spending } from "../../../domain/kernel/job/budget.ts";
import { DEFAULT_RETRY_POLICY, type RetryPolicy } from "../../../domain/kernel/job/retry-policy.ts";
import { spending } from "../../../domain/kernel/job/spending-schema.ts";
import type { MeshNode } from "../../../domain/kernel/node/node.ts";
import { DEFAULT_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import { DEFAULT_QUEUE } from "../../../domain/kernel/queue/queue.ts";
import type { NodeTrigger } from "../../../domain/kernel/trigger/node-trigger.ts";
import { checkTrigger } from "../triggers/check-trigger.ts";
import { nextFiringMs } from "../triggers/cron.ts";
import type { JobContext } from "./context.ts";
import { asJson } from "./failures.ts";
import { capabilities } from "./fit.ts";
import { type JobSettings, type JobType, parseInput } from "./job-type.ts";

type CronOptions<Input> = Readonly<{ timeZone?: string; partition?: string }> &
  Readonly<undefined extends Input ? { input?: Input } : { input: Input }>;

/** A job type with its handler, as `defineJob(...).run(...)` returns it. Pass it to `openMesh` in `jobs`. */
export type JobDefinition<Input = never, Result = unknown> = JobType<Input, Result> &
  Readonly<{ handler: (job: JobContext, input: never) => unknown }>;

const HOUR_MS = 3_600_000;

const limits = z.object({
  priority: z.int(),
  retryPolicy: z.object({
    attemptsMax: z.int().min(1),
    firstDelayMs: z.number().min(0),
    delayMaxMs: z.number().min(0),
  }),
  timeoutMs: z.number().positive(),
  concurrency: z.int().min(1),
  requires: capabilities.optional(),
  budget: spending,
});

/** Builds a job type, and ends with `run`. `Input` is what a caller passes, and `Parsed` what the handler receives. */
export class JobBuilder<Input, Parsed, Result> {
  readonly #settings: JobSettings;

  constructor(settings: JobSettings) {
    this.#settings = settings;
  }

  /** Sets the input's schema. The input is validated at enqueue, and parsed again for each run. Default: no input. */
  input<Schema extends z.ZodType>(inputSchema: Schema): JobBuilder<z.input<Schema>, z.output<Schema>, Result> {
    return new JobBuilder({ ...this.#settings, inputSchema });
  }

  /** Sets the result's schema. A result that does not fit fails the job. Default: any JSON, typed by the handler. */
  result<Checked>(resultSchema: z.ZodType<Checked>): JobBuilder<Input, Parsed, Checked> {
    return new JobBuilder({ ...this.#settings, resultSchema });
  }

  /**
   * Enqueues a job for each change that the trigger matches, in the node's partition and as its creator. It covers
   * changes from when a host first had this trigger, or with `backfill` from the start of the log.
   */
  on<Content>(
    trigger: NodeTrigger<Content>,
    toInput: (node: MeshNode<Content>) => Input,
    { backfill = false }: Readonly<{ backfill?: boolean }> = {},
  ): JobBuilder<Input, Parsed, Result> {
    checkTrigger(trigger, toInput);
    return this.#with({ triggers: [...this.#settings.triggers, { trigger, toInput, backfill }] });
  }

  /**
   * Enqueues a job on a cron schedule, as `owner`. Firings that were missed while no host was running become one job.
   * The default time zone is UTC.
   */
  cron(
    expression: string,
    ...[options]: undefined extends Input ? [CronOptions<Input>?] : [CronOptions<Input>]
  ): JobBuilder<Input, Parsed, Result> {
    const partition = parseSegment(options?.partition ?? DEFAULT_PARTITION, "partition");
    const input = asJson(options?.input, "A job's input");
    const cron = { expression, timeZone: options?.timeZone ?? "UTC", partition, input };
    if (nextFiringMs(cron, 0) === undefined) throw new HeddleError("InvalidArgument", `"${expression}" never fires.`);
    return this.#with({ crons: [...this.#settings.crons, cron] });
  }

  /** Sets the queue. In the default partition, the queues `express` and `babysitter` go first. Default: `default`. */
  queue(name: string): JobBuilder<Input, Parsed, Result> {
    return this.#with({ queue: parseSegment(name, "queue name") });
  }

  /** Sets the priority. Within a tier and a partition, a job with a higher number starts first. Default: 0. */
  priority(priority: number): JobBuilder<Input, Parsed, Result> {
    return this.#with({ priority });
  }

  /** Sets the retry policy. Default: 5 attempts, with a pause that starts at a second and doubles up to ten minutes. */
  retries(policy: Partial<RetryPolicy>): JobBuilder<Input, Parsed, Result> {
    return this.#with({ retryPolicy: { ...this.#settings.retryPolicy, ...policy } });
  }

  /** Sets how long a job may run without parking before its attempt fails. Default: an hour. */
  timeout(timeoutMs: number): JobBuilder<Input, Parsed, Result> {
    return this.#with({ timeoutMs });
  }

  /** Sets how many jobs of this type run at once on one host. Default: as many as the host has slots. */
  concurrency(concurrency: number): JobBuilder<Input, Parsed, Result> {
    return this.#with({ concurrency });
  }

  /**
   * Runs the jobs of a partition that have the same key one at a time, in the order of their enqueue and across all
   * hosts. Each runs to its end before the next starts.
   */
  concurrencyKey(concurrencyKey: (input: Parsed) => string): JobBuilder<Input, Parsed, Result> {
    return this.#with({ concurrencyKey });
  }

  /**
   * Runs the job only on an instance that has this architecture, and at least these versions. The job parks if there is
   * none. Default: any instance.
   */
  requires(needs: Pick<Requirements, "architecture" | "platform" | "modules">): JobBuilder<Input, Parsed, Result> {
    return this.#requiring(needs);
  }

  /** Runs the job only on an instance that has these agents installed. */
  agents(...agents: readonly string[]): JobBuilder<Input, Parsed, Result> {
    return this.#requiring({ agents });
  }

  /** Runs the job only on an instance that has these paths installed. */
  installPaths(...installPaths: readonly string[]): JobBuilder<Input, Parsed, Result> {
    return this.#requiring({ installPaths });
  }

  /**
   * Runs the job only on the instance with this name, or with `disposable` on any disposable one. Default: any instance
   * that is not disposable.
   */
  target(target: string): JobBuilder<Input, Parsed, Result> {
    return this.#requiring({ target });
  }

  /** Lists models, weakest first. `job.model` moves to the next one after each failed attempt. Default: none. */
  modelLadder(...modelLadder: readonly string[]): JobBuilder<Input, Parsed, Result> {
    return this.#with({ modelLadder });
  }

  /** Sets a budget. The job fails without a retry once `job.spend` exceeds it. Default: no limit. */
  budget(budget: Spending): JobBuilder<Input, Parsed, Result> {
    return this.#with({ budget });
  }

  /**
   * Sets the handler, and returns the job type. The handler runs from the top whenever the job resumes, so put anything
   * that must not happen twice in a `job.step`.
   */
  run<Returned extends Result>(
    handler: (job: JobContext, input: Parsed) => Returned | Promise<Returned>,
  ): JobDefinition<Input, Returned> {
    for (const { input } of this.#settings.crons) parseInput(this.#settings, input);
    const checked = limits.safeParse(this.#settings);
    if (checked.success) return { ...this.#settings, handler };
    throw new HeddleError("InvalidArgument", `Job type ${this.#settings.name}:\n${z.prettifyError(checked.error)}`);
  }

  /** Use this instead of `run` in code that only enqueues the job. The host that runs it must have the handler. */
  runElsewhere(): JobDefinition<Input, Result> {
    return this.run(() => {
      throw new HeddleError(
        "InvalidArgument",
        `This host was given the job type ${this.#settings.name} without a handler.`,
      );
    });
  }

  #requiring(more: Requirements): JobBuilder<Input, Parsed, Result> {
    return this.#with({ requires: { ...this.#settings.requires, ...more } });
  }

  #with(change: Partial<JobSettings>): JobBuilder<Input, Parsed, Result> {
    return new JobBuilder({ ...this.#settings, ...change });
  }
}

/**
 * Starts the definition of a durable job type, as in `defineJob("ship").input(schema).run(async (job, input) => …)`.
 * Pass the result to `openMesh` in `jobs`, and start a job with `mesh.jobs.enqueue`.
 */
export const defineJob = (name: string): JobBuilder<undefined, undefined, unknown> =>
  new JobBuilder({
    name: parseSegment(name, "job type"),
    inputSchema: z.undefined(),
    resultSchema: undefined,
    queue: DEFAULT_QUEUE,
    priority: 0,
    retryPolicy: DEFAULT_RETRY_POLICY,
    timeoutMs: HOUR_MS,
    concurrency: Number.MAX_SAFE_INTEGER,
    requires: undefined,
    modelLadder: [],
    budget: {},
    concurrencyKey: undefined,
    triggers: [],
    crons: [],
  });
