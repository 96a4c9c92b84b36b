import type { ErrorCode } from "./errors.ts";

export type DomainEvent = Readonly<{ type: string }>;

/** Everything that a decision may use besides the state and the command. */
export type Circumstances = Readonly<{ path: string; revision: number; actor: string; nowMs: number }>;

export type Refusal = Readonly<{ refused: ErrorCode; message: string }>;

/** The events to append, or a refusal. An empty list means that there is nothing to do, as for a repeated command. */
export type Decision<Event> = Readonly<{ events: readonly Event[] }> | Refusal;

/** How to compute state from one kind of stream. State is plain JSON, and is null while the node does not exist. */
export interface Fold<State, Event extends DomainEvent> {
  /** The prefix of its streams' names. */
  readonly category: string;
  /** Returns the state after one event. It must be pure. */
  evolve(state: State | null, event: Event): State | null;
  /** Returns true for a state that is unlikely to change again, and so is not worth caching. */
  isAtRest?(state: State): boolean;
  /** Returns true for a state that only holds bookkeeping for a node that does not exist yet. */
  isAbsent?(state: State): boolean;
  /**
   * Returns false for a snapshot that different code may have made. It is asked only about snapshots that another host,
   * or this one before a restart, has saved. `reached` is the state after the stream's first events.
   */
  trustsSnapshot?(snapshot: State, reached: State | null): boolean;
}

/** The rules of one kind of node: which events a command produces, and how events change the state. */
export interface Decider<State, Command, Event extends DomainEvent> extends Fold<State, Event> {
  /** Returns a command's events, or refuses it. It must be pure, because it runs again after a write conflict. */
  decide(state: State | null, command: Command, circumstances: Circumstances): Decision<Event>;
}

/** Accepts a command, and appends these events. */
export const emit = <const Event>(...events: readonly Event[]): Decision<Event> => ({ events });

/** Accepts a command without appending anything. */
export const nothing: Decision<never> = { events: [] };

/**
 * Return this from `decide` to refuse a command. An aggregate chooses its own code, which the caller finds in the
 * error's `reason`. A module's decider must use one of Heddle's error codes.
 */
export const refuse = <const Code extends string>(code: Code, message: string) => ({ refused: code, message }) as const;

/** Refuses a command with `NodeNotFound`. */
export const notFound = (path: string): Refusal => refuse("NodeNotFound", `There is no node at ${path}.`);

/** The state, or null while the node does not exist. */
export const present = <State>(fold: Pick<Fold<State, never>, "isAbsent">, state: State | null): State | null =>
  state !== null && fold.isAbsent?.(state) ? null : state;
