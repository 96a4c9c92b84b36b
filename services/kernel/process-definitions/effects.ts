import type { AnyAggregate, CommandOf, Message } from "../../../domain/kernel/aggregate/definition.ts";
import type { JobDefinition } from "../jobs/definition.ts";

export type CommandEffect = Readonly<{
  type: "SendCommand";
  /** The aggregate's name. */
  aggregate: string;
  scope: string;
  id: string;
  command: Message;
}>;

export type JobEffect = Readonly<{ type: "EnqueueJob"; jobType: string; input: unknown }>;

/** A command or job that a process requests. It is plain data, and Heddle performs it exactly once. */
export type Effect = CommandEffect | JobEffect;

/** Why a process's command was refused. `code` is the aggregate's own, or one of Heddle's, such as `AccessDenied`. */
export type EffectRefusal = Readonly<{ code: string; message: string; effect: CommandEffect }>;

/** Returns an effect that sends a command to an aggregate, which must be in the partition of the handled event. */
export const sendCommand = <One extends AnyAggregate>(
  aggregate: One,
  scope: string,
  id: string,
  command: CommandOf<NoInfer<One>>,
): Effect => ({ type: "SendCommand", aggregate: aggregate.name, scope, id, command });

/** Returns an effect that enqueues a job in the partition of the handled event. */
export const enqueueJob = <Input>(job: JobDefinition<Input>, input: NoInfer<Input>): Effect => ({
  type: "EnqueueJob",
  jobType: job.name,
  input,
});
