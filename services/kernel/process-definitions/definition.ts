import { SYSTEM_ID } from "../../../domain/kernel/access/subjects.ts";
import type { EventSelection, RecordedEvent } from "../../../domain/kernel/aggregate/definition.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { isObject, type Json } from "../../../domain/kernel/json.ts";
import { refuseUnknownFields } from "../../../domain/kernel/parse-argument.ts";
import { parseSegment } from "../../../domain/kernel/path.ts";
import { atOnce, checkImmediate } from "../../../domain/kernel/trigger/immediate.ts";
import type { NodeTrigger } from "../../../domain/kernel/trigger/node-trigger.ts";
import { asJson } from "../jobs/failures.ts";
import type { Effect, EffectRefusal } from "./effects.ts";
import { type NodeEvent, type Source, sourceOf } from "./sources.ts";

export type ProcessOptions = Readonly<{
  /** The user or service that the process acts as, such as `service:ledger`. Default: the actor of each event. */
  runAs?: string;
  /** Start at the log's first event. Default: start at the point when a host first loaded this process. */
  backfill?: boolean;
}>;

export type Handler<Event> = Readonly<{
  /** Returns the effects of an event, which Heddle performs in order. It must be pure. */
  react(event: Event): readonly Effect[];
  /** Handles each refused command from `react`, and must be pure. Without it, a refusal fails the reaction's job. */
  refused?(event: Event, refusal: EffectRefusal): readonly Effect[];
}>;

export type Reacted<State> = Readonly<{ state: State; effects: readonly Effect[] }>;

export type StatefulHandler<Event, State> = Readonly<{
  /** Events of one partition with the same key share a state, and are handled in the log's order. */
  key(event: Event): string;
  /** Returns the effects of an event, which Heddle performs in order. It must be pure. */
  react(event: Event, state: State): Reacted<State>;
  /** Handles each refused command from `react`, and must be pure. Without it, a refusal fails the reaction's job. */
  refused?(event: Event, refusal: EffectRefusal, state: State): Reacted<State>;
}>;

type AnyHandler = Readonly<{
  key?(event: RecordedEvent): unknown;
  react(event: RecordedEvent, state: unknown): unknown;
  refused?(event: RecordedEvent, refusal: EffectRefusal, state: unknown): unknown;
}>;

/** `label` identifies the handler in job ids, and stays the same when handlers of other events are added or removed. */
export type Subscription = Source & Readonly<{ label: string; handler: AnyHandler }>;

/** A process manager, as `defineProcess` builds it. Pass it to `openMesh` in `processes`, or in a module. */
export type ProcessDefinition = ProcessOptions &
  Readonly<{
    name: string;
    /** Absent for a process without state. */
    initial?: Json | undefined;
    subscriptions: readonly Subscription[];
  }>;

export interface StatelessProcess extends ProcessDefinition {
  on<Event extends RecordedEvent>(events: EventSelection<Event>, handler: Handler<Event>): StatelessProcess;
  on<Content>(change: NodeTrigger<Content>, handler: Handler<NodeEvent<Content>>): StatelessProcess;
}

export interface StatefulProcess<State> extends ProcessDefinition {
  on<Event extends RecordedEvent>(
    events: EventSelection<Event>,
    handler: StatefulHandler<Event, State>,
  ): StatefulProcess<State>;
  on<Content>(
    change: NodeTrigger<Content>,
    handler: StatefulHandler<NodeEvent<Content>, State>,
  ): StatefulProcess<State>;
}

function subscribe(process: ProcessDefinition, source: Source, handler: AnyHandler): Subscription {
  const { name, initial, subscriptions } = process;
  checkImmediate(handler?.react, `The react of ${name}`);
  refuseUnknownFields(`A handler of ${name}`, handler, ["key", "react", "refused"]);
  if (handler.refused) checkImmediate(handler.refused, `The refused of ${name}`);
  if (initial !== undefined) checkImmediate(handler.key, `The key of ${name}`);
  else if (handler.key) throw new HeddleError("InvalidArgument", `${name} has a key, so give it an initial state.`);
  const alike = subscriptions.filter(
    ({ type, eventTypes, isSelection }) =>
      type.name === source.type.name &&
      isSelection === source.isSelection &&
      eventTypes.some((one) => source.eventTypes.includes(one)),
  );
  if (source.isSelection && alike.length > 0) {
    throw new HeddleError("InvalidArgument", `${name} has two handlers for one event of ${source.type.name}.`);
  }
  return { ...source, handler, label: source.isSelection ? "event" : `${source.eventTypes[0]} ${alike.length + 1}` };
}

function building(process: ProcessDefinition): StatelessProcess & StatefulProcess<unknown> {
  const on = (events: EventSelection | NodeTrigger, handler: AnyHandler) =>
    building({ ...process, subscriptions: [...process.subscriptions, subscribe(process, sourceOf(events), handler)] });
  return { ...process, on };
}

/**
 * Defines a process manager, which reacts to events with commands and jobs. Add handlers with `on`, and pass the result
 * to `openMesh` in `processes`. With `initial`, it keeps a state for each key.
 */
export function defineProcess<State extends object>(
  name: string,
  options: ProcessOptions & Readonly<{ initial: State }>,
): StatefulProcess<State>;
/** Defines a stateless process manager, whose handlers turn each event into a list of commands and jobs. */
export function defineProcess(name: string, options?: ProcessOptions): StatelessProcess;
export function defineProcess(name: string, options: ProcessOptions & Readonly<{ initial?: object }> = {}) {
  refuseUnknownFields(`The process ${name}`, options, ["runAs", "backfill", "initial"]);
  const { runAs, initial } = options;
  if (runAs !== undefined && parseSegment(runAs, "identity") === SYSTEM_ID) {
    throw new HeddleError("InvalidArgument", "No process can act as the system. Give it a service of its own.");
  }
  const checked = { name: parseSegment(name, "process name"), initial: asJson(initial, "A process's initial state") };
  return building({ ...options, ...checked, subscriptions: [] });
}

const isEffect = (one: unknown): one is Effect =>
  isObject(one) && (one.type === "SendCommand" || one.type === "EnqueueJob");

/** Validates a handler's result. The state of a stateless process is null. */
export function reactedOf({ name, initial }: ProcessDefinition, returned: unknown): Reacted<Json> {
  const given = atOnce(returned, `A handler of ${name}`);
  const reacted = initial === undefined ? { state: null, effects: given } : given;
  const { state, effects } = isObject(reacted) ? reacted : { state: undefined, effects: undefined };
  if (state === undefined || !Array.isArray(effects) || !effects.every(isEffect)) {
    const expected = initial === undefined ? "a list of effects" : "{ state, effects }";
    throw new HeddleError("Internal", `A handler of ${name} must return ${expected}, from sendCommand and enqueueJob.`);
  }
  asJson(effects, `The effects of ${name}`);
  return { state: asJson(state, `The state of ${name}`) ?? null, effects };
}

export function keyOf({ handler }: Subscription, event: RecordedEvent): string | undefined {
  const key = handler.key?.(event);
  if (!handler.key || typeof key === "string") return key as string | undefined;
  throw new HeddleError("Internal", `A process's key must be a string, but for ${event.type} it is ${typeof key}.`);
}
