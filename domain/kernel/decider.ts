import type { ErrorCode } from "./errors.ts";

export type DomainEvent = Readonly<{ type: string }>;

/** All that a decision may know beyond the state and the command. */
export type Circumstances = Readonly<{ path: string; revision: number; actor: string; nowMs: number }>;

export type Refusal = Readonly<{ refused: ErrorCode; message: string }>;

/** No events means that there is nothing to do, as when a command is repeated. */
export type Decision<Event> = Readonly<{ events: readonly Event[] }> | Refusal;

/** How the events of one kind of stream add up. State is plain JSON, and null while the node does not exist. */
export interface Fold<State, Event extends DomainEvent> {
  /** Starts the names of its streams. */
  readonly category: string;
  evolve(state: State | null, event: Event): State | null;
  /** True for a state that will hardly be written to again, and so is not worth a place in a cache. */
  isAtRest?(state: State): boolean;
  /** True for a state that only remembers something, while the node does not exist yet. */
  isAbsent?(state: State): boolean;
  /** False for a snapshot that other code has folded. `reached` is the state after the stream's first events. */
  trustsSnapshot?(snapshot: State, reached: State | null): boolean;
}

export interface Decider<State, Command, Event extends DomainEvent> extends Fold<State, Event> {
  decide(state: State | null, command: Command, circumstances: Circumstances): Decision<Event>;
}

export const emit = <const Event>(...events: readonly Event[]): Decision<Event> => ({ events });

export const nothing: Decision<never> = { events: [] };

/**
 * Return this from `decide` to refuse a command. An aggregate chooses its own code, which the caller finds in the
 * error's `reason`. A module's decider must use one of Heddle's error codes.
 */
export const refuse = <const Code extends string>(code: Code, message: string) => ({ refused: code, message }) as const;

export const notFound = (path: string): Refusal => refuse("NodeNotFound", `There is no node at ${path}.`);

/** The state, or null while the node does not exist. */
export const present = <State>(fold: Pick<Fold<State, never>, "isAbsent">, state: State | null): State | null =>
  state !== null && fold.isAbsent?.(state) ? null : state;
