import { aggregatePath } from "../../../domain/kernel/aggregate/address.ts";
import type {
  AnyAggregate,
  EventOf,
  Message,
  PublicCommandOf,
  StateOf,
} from "../../../domain/kernel/aggregate/definition.ts";

// The client makes its handles here too, so nothing here may need Node.

/** The options for sending a command to an aggregate. */
export type SendOptions = Readonly<{
  /** Sending the same command under this key again stores nothing, and gives the first answer. */
  key?: string | undefined;
  /** Refuses the command, with `Conflict`, if the aggregate has changed since this revision. A new one is at -1. */
  ifRevision?: number | undefined;
}>;

/** The state of an aggregate at one revision. */
export type AggregateView<State = unknown> = Readonly<{ path: string; revision: number; state: State }>;

/** The aggregate just after a command, and the events that the command stored. */
export type CommandResult<State = unknown, Event = Message> = AggregateView<State> &
  Readonly<{ events: readonly Event[] }>;

/** The handle of one aggregate, which sends it commands and reads its state. Get one from `mesh.aggregate`. */
export type AggregateHandle<One extends AnyAggregate> = Readonly<{
  /** The path of its node, for access rules, history and waits. */
  path: string;
  /** Resolves once the command's events are durable. A refusal is a `CommandRefusedError`. */
  send(command: PublicCommandOf<One>, options?: SendOptions): Promise<CommandResult<StateOf<One>, EventOf<One>>>;
  /** Before its first event, an aggregate has its initial state. */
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

/** Adds the types. The host decides by its own definition, so the handle needs no more than the name. */
export const aggregateFinder =
  (aggregates: ByPath): AggregateFinder =>
  <One extends AnyAggregate>({ name }: One, scope: string, id: string) => {
    const path = aggregatePath({ scope, name, id });
    const send = (command: Message, options?: SendOptions): Promise<unknown> => aggregates.send(path, command, options);
    return { path, send, get: () => aggregates.get(path) } as AggregateHandle<One>;
  };
