import { ReadSet } from "../../../domain/kernel/access/reads.ts";
import type { Origin, Recorded } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { DEFAULT_QUEUE } from "../../../domain/kernel/queue/queue.ts";
import { defineJob } from "../jobs/definition.ts";
import type { Kernel } from "../kernel.ts";
import type { Started } from "../modules/module.ts";
import type { Process } from "../processes/process.ts";
import { keyOf, type ProcessDefinition, reactedOf, type Subscription } from "./definition.ts";
import { laneOf, type ReactionInput, ReactionJob, reactionInput, reactionPath } from "./reaction-job.ts";

type Start = Readonly<{ input: ReactionInput; lane: string; identity: Origin }>;

/** With the default delays, these attempts outlast an outage of an hour and a half. */
const ATTEMPTS_MAX = 20;
/** These give a developer about a week to fix a handler, before its key's later events run without this one. */
const STATEFUL_ATTEMPTS_MAX = 1_000;

function startsFor(process: ProcessDefinition, subscription: Subscription, occurrence: Recorded): readonly Start[] {
  const { path, revision, envelope } = occurrence;
  const { actor, onBehalfOf } = envelope;
  const { runAs = actor } = process;
  const identity = { actor: runAs, onBehalfOf: runAs === actor ? onBehalfOf : (onBehalfOf ?? actor) };
  const input = { path, revision, handler: subscription.label };
  const start = (key?: string) => [{ input, identity, lane: laneOf(process, path, key) }];
  try {
    const [event] = subscription.reaction.react(occurrence);
    if (!event) return [];
    if (process.initial !== undefined) return start(keyOf(subscription, event));
    return reactedOf(process, subscription.handler.react(event, null)).effects.length > 0 ? start() : [];
  } catch {
    // The job will get the same error, and its failure makes that error visible.
    return start();
  }
}

/**
 * Returns a process manager that enqueues a job for each relevant event, and the job type that runs the user's code.
 */
export function startProcess(host: Kernel, definition: ProcessDefinition): Started {
  const { name, subscriptions, initial, backfill = false } = definition;
  if (subscriptions.length === 0) throw new HeddleError("InvalidArgument", `The process ${name} follows no event.`);
  for (const { type } of subscriptions) host.kinds.checkFollowable(type);
  const job = defineJob(`heddle.process.${name}`)
    .input(reactionInput)
    .retries({ attemptsMax: initial === undefined ? ATTEMPTS_MAX : STATEFUL_ATTEMPTS_MAX })
    .run((context, input) => new ReactionJob(host, definition, context, input).run());
  const process: Process<Start> = {
    name: `process/${name}`,
    backfill,
    isSequential: initial !== undefined,
    reactions: subscriptions.map((one) => ({ ...one.reaction, react: (event) => startsFor(definition, one, event) })),
    perform({ input, lane, identity }, cause) {
      const placement = { jobType: job.name, queue: DEFAULT_QUEUE, concurrencyKey: lane };
      const origin = { ...cause, ...identity, reads: new ReadSet([input.path]) };
      return host.enqueuer.enqueuePlaced(reactionPath(definition, input), placement, input, origin);
    },
  };
  return { jobs: [job], processes: [process] };
}
