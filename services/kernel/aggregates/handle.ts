import { aggregatePath } from "../../../domain/kernel/aggregate/address.ts";
import type {
  AnyAggregate,
  EventOf,
  Message,
  PublicCommandOf,
  StateOf,
} from "../../../domain/kernel/aggregate/definition.ts";

// The browser client uses this file too, so it must not depend on Node.

/** The options for sending a command to an aggregate. */
export type SendOptions = Readonly<{
  /** An idempotency key. Sending the same command with it again stores nothing, and returns the first answer. */
  key?: string | undefined;
  /** Fails with `Conflict` if the aggregate has changed since this revision. A new aggregate is at -1. */
  ifRevision?: number | undefined;
}>;

/** The state of an aggregate at one revision. */
export type AggregateView<State = unknown> = Readonly<{ path: string; revision: number; state: State }>;

/** The aggregate just after a command, and the events that the command stored. */
export type CommandResult<State = unknown, Event = Message> = AggregateView<State> &
  Readonly<{ events: readonly Event[] }>;

/** The handle of one aggregate, which sends it commands and reads its state. Get one from `mesh.aggregate`. */
export type AggregateHandle<One extends AnyAggregate> = Readonly<{
  /** The aggregate's path, for access rules, history and waits. */
  path: string;
  /** Sends a command, and resolves once its events are durable. A refusal throws `CommandRefusedError`. */
  send(command: PublicCommandOf<One>, options?: SendOptions): Promise<CommandResult<StateOf<One>, EventOf<One>>>;
  /** Returns the current state. Before the first event, that is the initial state at revision -1. */
  get(): Promise<AggregateView<StateOf<One>>>;
}>;

export type AggregateFinder = <One extends AnyAggregate>(
  aggregate: One,
  scope: string,
  id: string,
) => AggregateHandle<One>;

type ByPath = Readonly<{
  send(path: string, command: Message, options?: SendOptions): Promise<CommandResult>;
  get(path: string): Promise<AggregateView>;
}>;

/** Builds typed handles. The host uses its own definition of the aggregate, so a handle sends only the name. */
export const aggregateFinder =
  (aggregates: ByPath): AggregateFinder =>
  <One extends AnyAggregate>({ name }: One, scope: string, id: string) => {
    const path = aggregatePath({ scope, name, id });
    const send = (command: Message, options?: SendOptions): Promise<unknown> => aggregates.send(path, command, options);
    return { path, send, get: () => aggregates.get(path) } as AggregateHandle<One>;
  };
