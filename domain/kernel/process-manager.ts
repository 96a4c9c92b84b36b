import type { DomainEvent, Fold } from "./decider.ts";
import type { Envelope, Recorded } from "./envelope.ts";

/** An event, with its node's state just before and just after it, regardless of any later events. */
export type Transition<State, Event extends DomainEvent> = Recorded<Event> &
  Readonly<{
    before: State | null;
    after: State | null;
    /** The envelope of the event that created the node. */
    created: Envelope;
  }>;

/** Reacts to events that it selects by stream category and event type. Other events are skipped without parsing. */
export interface Reaction<Command> {
  readonly fold: Fold<unknown, DomainEvent>;
  /** Limits the reaction to some of the category's paths. */
  readonly owns?: (path: string) => boolean;
  /** The event types to react to, or undefined for all. */
  readonly eventTypes: readonly string[] | undefined;
  /** Text that an event's JSON must contain. This is only an optimisation, so `react` must not rely on it. */
  readonly mentions?: string;
  readonly needsState: boolean;
  /** Receives a `Transition` if `needsState` is set, and otherwise only the recorded event. */
  react(occurrence: Recorded): readonly Command[];
}

/**
 * A pure mapping from events to commands. A command may run more than once, on several hosts at a time and long after
 * its event. It must therefore be idempotent: use a derived id, or a command that its decider recognises as a repeat.
 */
export type ProcessManager<Command> = Readonly<{
  /** The name of its checkpoint. A renamed manager starts over. */
  name: string;
  reactions: readonly Reaction<Command>[];
  /** Start at the log's first event. Default: start at the point when a host first loaded this manager. */
  backfill?: boolean;
  /** Run all commands in log order. Default: commands for different nodes run concurrently. */
  isSequential?: boolean;
}>;

type Picked<Event, Type> = Extract<Event, { type: Type }>;

/** Reacts to events of these types by returning commands. */
export const onEvent = <State, Event extends DomainEvent, const Type extends Event["type"], Command>(
  fold: Fold<State, Event>,
  eventTypes: readonly Type[],
  react: (recorded: Recorded<Picked<Event, Type>>) => readonly Command[],
): Reaction<Command> => ({ fold, eventTypes, needsState: false, react });

/** Like `onEvent`, but also passes the node's state before and after the event, which means folding its stream. */
export const onTransition = <State, Event extends DomainEvent, const Type extends Event["type"], Command>(
  fold: Fold<State, Event>,
  eventTypes: readonly Type[] | undefined,
  react: (transition: Transition<State, Picked<Event, Type>>) => readonly Command[],
): Reaction<Command> => ({ fold, eventTypes, needsState: true, react });
