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

/** `Input` is what a caller passes, `Parsed` what the handler receives. */
export class JobBuilder<Input, Parsed, Result> {
  readonly #settings: JobSettings;

  constructor(settings: JobSettings) {
    this.#settings = settings;
  }

  /** Checked at enqueue, and parsed again for each run. Default: no input. */
  input<Schema extends z.ZodType>(inputSchema: Schema): JobBuilder<z.input<Schema>, z.output<Schema>, Result> {
    return new JobBuilder({ ...this.#settings, inputSchema });
  }

  /** A result that does not fit fails the job. Default: any JSON, typed by the handler. */
  result<Checked>(resultSchema: z.ZodType<Checked>): JobBuilder<Input, Parsed, Checked> {
    return new JobBuilder({ ...this.#settings, resultSchema });
  }

  /**
   * Enqueues a job for each such change, in the node's partition and as its creator. It counts changes from when a host
   * first had this trigger, or with `backfill` from the start of the log.
   */
  on<Content>(
    trigger: NodeTrigger<Content>,
    toInput: (node: MeshNode<Content>) => Input,
    { backfill = false }: Readonly<{ backfill?: boolean }> = {},
  ): JobBuilder<Input, Parsed, Result> {
    checkTrigger(trigger, toInput);
    return this.#with({ triggers: [...this.#settings.triggers, { trigger, toInput, backfill }] });
  }

  /** Enqueues a job on a schedule, as `owner`. Firings missed while no host was up become one. Default zone: UTC. */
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

  /** Default: `default`. In the default partition, the queues `express` and `babysitter` go ahead of it. */
  queue(name: string): JobBuilder<Input, Parsed, Result> {
    return this.#with({ queue: parseSegment(name, "queue name") });
  }

  /** Higher goes first, within a tier and a partition. Default: 0. */
  priority(priority: number): JobBuilder<Input, Parsed, Result> {
    return this.#with({ priority });
  }

  /** Default: 5 attempts, with a pause that starts at a second and doubles, up to ten minutes. */
  retries(policy: Partial<RetryPolicy>): JobBuilder<Input, Parsed, Result> {
    return this.#with({ retryPolicy: { ...this.#settings.retryPolicy, ...policy } });
  }

  /** How long it may run at a stretch before the attempt fails. Time spent parked does not count. Default: an hour. */
  timeout(timeoutMs: number): JobBuilder<Input, Parsed, Result> {
    return this.#with({ timeoutMs });
  }

  /** How many run at once on one host. Default: as many as it has slots. */
  concurrency(concurrency: number): JobBuilder<Input, Parsed, Result> {
    return this.#with({ concurrency });
  }

  /** Jobs of a partition with the same key run in the order of their enqueue, each to its end, across all hosts. */
  concurrencyKey(concurrencyKey: (input: Parsed) => string): JobBuilder<Input, Parsed, Result> {
    return this.#with({ concurrencyKey });
  }

  /** It runs only on an instance that has these, with versions no lower. With no fit it parks. Default: any instance. */
  requires(needs: Pick<Requirements, "architecture" | "platform" | "modules">): JobBuilder<Input, Parsed, Result> {
    return this.#requiring(needs);
  }

  /** Agents that the instance must have installed. */
  agents(...agents: readonly string[]): JobBuilder<Input, Parsed, Result> {
    return this.#requiring({ agents });
  }

  /** Paths that the instance must have installed. */
  installPaths(...installPaths: readonly string[]): JobBuilder<Input, Parsed, Result> {
    return this.#requiring({ installPaths });
  }

  /** An instance by its name, or `disposable` for any that is. Default: any that is not disposable. */
  target(target: string): JobBuilder<Input, Parsed, Result> {
    return this.#requiring({ target });
  }

  /** Weakest first. `job.model` climbs a rung with each failed attempt. Default: none. */
  modelLadder(...modelLadder: readonly string[]): JobBuilder<Input, Parsed, Result> {
    return this.#with({ modelLadder });
  }

  /** The job fails for good when `job.spend` has passed it. Default: no limit. */
  budget(budget: Spending): JobBuilder<Input, Parsed, Result> {
    return this.#with({ budget });
  }

  /** The handler runs from the top whenever the job resumes. What must not happen twice belongs in a step. */
  run<Returned extends Result>(
    handler: (job: JobContext, input: Parsed) => Returned | Promise<Returned>,
  ): JobDefinition<Input, Returned> {
    for (const { input } of this.#settings.crons) parseInput(this.#settings, input);
    const checked = limits.safeParse(this.#settings);
    if (checked.success) return { ...this.#settings, handler };
    throw new HeddleError("InvalidArgument", `Job type ${this.#settings.name}:\n${z.prettifyError(checked.error)}`);
  }

  /** In place of `run`, for code that only enqueues the job: the host that takes it has the handler. */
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
