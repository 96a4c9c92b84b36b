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

/** What a process asks for. It is plain data, and Heddle carries it out once. */
export type Effect = CommandEffect | JobEffect;

/** Why a process's command had no effect. `code` is the aggregate's own, or one of Heddle's such as `AccessDenied`. */
export type EffectRefusal = Readonly<{ code: string; message: string; effect: CommandEffect }>;

/** The aggregate must lie in the partition of the event that the process reacts to. */
export const sendCommand = <One extends AnyAggregate>(
  aggregate: One,
  scope: string,
  id: string,
  command: CommandOf<NoInfer<One>>,
): Effect => ({ type: "SendCommand", aggregate: aggregate.name, scope, id, command });

/** The job goes to the partition of the event that the process reacts to. */
export const enqueueJob = <Input>(job: JobDefinition<Input>, input: NoInfer<Input>): Effect => ({
  type: "EnqueueJob",
  jobType: job.name,
  input,
});
