import { z } from "zod";
import { withReads } from "../../../domain/kernel/access/reads.ts";
import { SYSTEM_ID } from "../../../domain/kernel/access/subjects.ts";
import { aggregatePath } from "../../../domain/kernel/aggregate/address.ts";
import type { RecordedEvent } from "../../../domain/kernel/aggregate/definition.ts";
import { running } from "../../../domain/kernel/aggregate/events.ts";
import { CommandRefusedError } from "../../../domain/kernel/aggregate/refusal.ts";
import { type ErrorCode, HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import { jobPath } from "../../../domain/kernel/job/job.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { sendForProcess, targetAt } from "../aggregates/send.ts";
import { derivedId } from "../derived-id.ts";
import type { JobContext, StepContext } from "../jobs/context.ts";
import { copyOf, FinalError } from "../jobs/failures.ts";
import { ownJobId } from "../jobs/own-ids.ts";
import type { Kernel } from "../kernel.ts";
import { decode, streamOf } from "../streams/records.ts";
import { keyOf, type ProcessDefinition, reactedOf, type Subscription } from "./definition.ts";
import type { CommandEffect, Effect, EffectRefusal, JobEffect } from "./effects.ts";
import { ProcessState } from "./state.ts";

/** The event, and the label of the handler that reacts to it. */
export const reactionInput = z.object({ path: z.string(), revision: z.int(), handler: z.string() });
export type ReactionInput = z.output<typeof reactionInput>;

export const reactionPath = ({ name }: ProcessDefinition, { path, revision, handler }: ReactionInput): string =>
  jobPath(partitionOf(path), ownJobId("process", name, path, revision, handler));

/** A lane is a concurrency key: its jobs run one at a time. In a stateful process, it also identifies the state. */
export const laneOf = ({ name }: ProcessDefinition, path: string, key: string | undefined): string =>
  derivedId("process", name, partitionOf(path), key === undefined ? `node ${path}` : `key ${key}`);

const OUTAGES: readonly ErrorCode[] = ["Closed", "StaleLease", "Unavailable", "UnknownOutcome"];

/** After these errors the command has had no effect, and resending it unchanged would not help. */
const REFUSALS: readonly ErrorCode[] = ["AccessDenied", "CommandRefused", "InvalidPath", "ValidationFailed"];

const codeOf = (error: HeddleError): string => (error instanceof CommandRefusedError ? error.reason : error.code);

/** A job that is retried keeps its lane. Otherwise later events would change a state that lacks this one. */
function retriedOnFailure<Result>(react: () => Result): Result {
  try {
    return react();
  } catch (error) {
    throw new Error(`${messageOf(error)}\nLater events with this key wait. Fix the handler, or cancel this job.`);
  }
}

/**
 * A process's reaction to one event. It runs as a job, so each step happens once and a failure affects only that job.
 */
export class ReactionJob {
  readonly #host: Kernel;
  readonly #process: ProcessDefinition;
  readonly #job: JobContext;
  readonly #input: ReactionInput;

  constructor(host: Kernel, process: ProcessDefinition, job: JobContext, input: ReactionInput) {
    this.#host = host;
    this.#process = process;
    this.#job = job;
    this.#input = input;
  }

  async run(): Promise<void> {
    const { name } = this.#process;
    if (this.#job.path !== reactionPath(this.#process, this.#input)) {
      throw new FinalError(`Only an event can start a job of the process ${name}.`);
    }
    const first = await this.#react("react", ({ handler }, event, state) => handler.react(event, state));
    for (const [index, effect] of first.effects.entries()) {
      const refusal = await this.#perform(`effect ${index + 1}`, effect, first.handlesRefusals);
      if (!refusal) continue;
      const step = `refusal ${index + 1}`;
      const { effects } = await this.#react(step, ({ handler }, event, state) =>
        handler.refused?.(event, refusal, state),
      );
      // If one of these is refused too, the job fails, so that a process cannot loop forever.
      for (const [place, one] of effects.entries()) await this.#perform(`${step}: effect ${place + 1}`, one, false);
    }
  }

  /** A parked or retrying job would block its lane, so each of Heddle's errors except an outage is final. */
  #step<Result>(name: string, work: (step: StepContext) => Promise<Result>): Promise<Result> {
    return this.#job.step(name, (step) =>
      work(step).catch((error) => {
        if (!(error instanceof HeddleError) || OUTAGES.includes(error.code)) throw error;
        throw Object.assign(new FinalError(error.message), { code: codeOf(error) });
      }),
    );
  }

  async #react(name: string, handle: (subscription: Subscription, event: RecordedEvent, state: unknown) => unknown) {
    const process = this.#process;
    const what = `The process ${process.name}`;
    const reacted = await this.#step(name, async () => {
      const { subscription, event } = await this.#event();
      const key = running(what, () => keyOf(subscription, event));
      const lane = key === undefined ? undefined : laneOf(process, event.path, key);
      const before = lane === undefined ? undefined : await this.#load(lane);
      const state = before?.state ?? copyOf(process.initial);
      const react = () =>
        reactedOf(
          process,
          running(what, () => handle(subscription, event, state)),
        );
      const reaction = lane === undefined ? react() : retriedOnFailure(react);
      const reads = withReads(before?.reads, this.#job.origin.reads?.entries ?? []);
      const handlesRefusals = subscription.handler.refused !== undefined;
      return { ...reaction, handlesRefusals, lane, after: before?.by, reads: lane && reads };
    });
    const { lane, state, reads, after } = reacted;
    if (lane && reads) {
      const next = { by: `${this.#job.path} ${name}`, state, reads };
      await this.#step(`${name}: save`, () => new ProcessState(this.#host.log, lane).save(next, after));
    }
    return reacted;
  }

  async #event(): Promise<Readonly<{ subscription: Subscription; event: RecordedEvent }>> {
    const { access, kinds, log, past } = this.#host;
    const { name, subscriptions } = this.#process;
    const { path, revision, handler } = this.#input;
    const { origin } = this.#job;
    if (origin.actor === SYSTEM_ID) {
      throw new HeddleError("AccessDenied", `Heddle itself wrote this event, so ${name} needs runAs to react to it.`);
    }
    await access.require(origin, "Read", path);
    const kind = kinds.of(path);
    const [record] = await log.read(streamOf(kind.category, path), revision, 1);
    for (const subscription of subscriptions) {
      const { label, reaction } = subscription;
      if (!record || label !== handler || reaction.fold.category !== kind.category) continue;
      const [event] = reaction.react(reaction.needsState ? await past.at(kind, record) : decode(record));
      if (event) return { subscription, event };
    }
    throw new HeddleError("InvalidArgument", `${name} no longer has a handler for event ${revision} of ${path}.`);
  }

  /** The job's actor can see its steps, so they must be able to read every node that contributed to the state. */
  async #load(lane: string) {
    const { saved } = await new ProcessState(this.#host.log, lane).load();
    const { origin } = this.#job;
    if (saved && !(await this.#host.access.records.mayReadAll(origin, saved.reads))) {
      const problem = `The state of ${this.#process.name} for this key depends on data that ${origin.actor} may not read.`;
      throw new HeddleError("AccessDenied", problem);
    }
    origin.reads?.add(saved?.reads ?? []);
    return saved;
  }

  #perform(name: string, effect: Effect, isRefusalHandled: boolean): Promise<EffectRefusal | undefined> {
    return this.#step(name, async ({ idempotencyKey }) => {
      if (effect.type === "EnqueueJob") return void (await this.#enqueue(effect, idempotencyKey));
      try {
        return void (await this.#send(effect, idempotencyKey, isRefusalHandled));
      } catch (error) {
        if (!(isRefusalHandled && error instanceof HeddleError && REFUSALS.includes(error.code))) throw error;
        return { code: codeOf(error), message: error.message, effect };
      }
    });
  }

  #send({ aggregate, scope, id, command }: CommandEffect, key: string, isRefusalFinal: boolean): Promise<void> {
    const path = aggregatePath({ scope, name: aggregate, id });
    const partition = partitionOf(this.#input.path);
    if (partitionOf(path) !== partition) {
      throw new HeddleError("AccessDenied", `A process that reacts to an event in ${partition} cannot reach ${path}.`);
    }
    return sendForProcess(targetAt(this.#host, this.#job.origin, path), command, key, isRefusalFinal);
  }

  #enqueue({ jobType, input }: JobEffect, key: string): Promise<string> {
    const { jobTypes, enqueuer } = this.#host;
    const { path } = this.#input;
    const definition = jobTypes.get(jobType);
    if (!definition) throw new HeddleError("InvalidArgument", `This host lacks ${jobType}. Add it to a module's jobs.`);
    const options = { id: ownJobId(key), partition: partitionOf(path) };
    return enqueuer.enqueue(definition, input, options, this.#job.origin, path);
  }
}
