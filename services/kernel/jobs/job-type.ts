import { z } from "zod";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Requirements } from "../../../domain/kernel/instance/instance.ts";
import type { Spending } from "../../../domain/kernel/job/budget.ts";
import type { RetryPolicy } from "../../../domain/kernel/job/retry-policy.ts";
import type { MeshNode } from "../../../domain/kernel/node/node.ts";
import type { NodeTrigger } from "../../../domain/kernel/trigger/node-trigger.ts";
import type { JobCron } from "../triggers/cron.ts";

export interface JobTrigger<Content = unknown> {
  readonly trigger: NodeTrigger<Content>;
  readonly backfill: boolean;
  toInput(node: MeshNode<Content>): unknown;
}

export type JobSettings = Readonly<{
  name: string;
  inputSchema: z.ZodType;
  resultSchema: z.ZodType | undefined;
  queue: string;
  priority: number;
  retryPolicy: RetryPolicy;
  timeoutMs: number;
  concurrency: number;
  requires: Requirements | undefined;
  modelLadder: readonly string[];
  budget: Spending;
  concurrencyKey: ((input: never) => string) | undefined;
  triggers: readonly JobTrigger[];
  crons: readonly JobCron[];
}>;

declare const types: unique symbol;

/** A job's definition without its handler. This is enough to enqueue the job. */
export type JobType<Input = never, Result = unknown> = JobSettings &
  Readonly<{
    /** This property never exists at run time. It carries the types to `enqueue` and `spawn`. */
    [types]?: (input: Input) => Result;
  }>;

export function parseInput({ name, inputSchema }: Pick<JobSettings, "name" | "inputSchema">, input: unknown): never {
  const parsed = inputSchema.safeParse(input);
  if (parsed.success) return parsed.data as never;
  throw new HeddleError("ValidationFailed", `The input does not fit ${name}.\n${z.prettifyError(parsed.error)}`);
}
