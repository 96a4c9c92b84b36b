import type { DomainEvent, Fold } from "./decider.ts";
import type { Envelope, Recorded } from "./envelope.ts";

/** An event, with its node as it was just before and just after it, however much has happened since. */
export type Transition<State, Event extends DomainEvent> = Recorded<Event> &
  Readonly<{
    before: State | null;
    after: State | null;
    /** Of the event that brought the node into being. */
    created: Envelope;
  }>;

/** Picks events by their stream's category and their type, so that all others are passed over unread. */
export interface Reaction<Command> {
  readonly fold: Fold<unknown, DomainEvent>;
  /** Narrows the category down to some paths. */
  readonly owns?: (path: string) => boolean;
  /** Absent means all. */
  readonly eventTypes: readonly string[] | undefined;
  /** Text that an event's JSON must hold. It only saves work: `react` must not rely on it. */
  readonly mentions?: string;
  readonly needsState: boolean;
  /** Without `needsState` it is given only what is `Recorded`. */
  react(occurrence: Recorded): readonly Command[];
}

/**
 * Turns events into commands, purely. A command may be carried out more than once, by several hosts at a time and
 * long after its event, so it must name its effect by a derived id, or be one that a decider knows as a repeat.
 */
export type ProcessManager<Command> = Readonly<{
  /** Names its checkpoint. Under a new name it starts anew. */
  name: string;
  reactions: readonly Reaction<Command>[];
  /** Begin with the log's first event. Default: begin where the log ended when a host first had this manager. */
  backfill?: boolean;
  /** Carry out all commands in the log's order. Default: those of different nodes side by side. */
  isSequential?: boolean;
}>;

type Picked<Event, Type> = Extract<Event, { type: Type }>;

export const onEvent = <State, Event extends DomainEvent, const Type extends Event["type"], Command>(
  fold: Fold<State, Event>,
  eventTypes: readonly Type[],
  react: (recorded: Recorded<Picked<Event, Type>>) => readonly Command[],
): Reaction<Command> => ({ fold, eventTypes, needsState: false, react });

/** Like `onEvent`, at the cost of folding the node's stream. */
export const onTransition = <State, Event extends DomainEvent, const Type extends Event["type"], Command>(
  fold: Fold<State, Event>,
  eventTypes: readonly Type[] | undefined,
  react: (transition: Transition<State, Picked<Event, Type>>) => readonly Command[],
): Reaction<Command> => ({ fold, eventTypes, needsState: true, react });
