import type { z } from "zod";
import type { Envelope } from "../envelope.ts";
import type { NodeType } from "../node/node-type.ts";
import type { NodeTriggers } from "../trigger/node-trigger.ts";

/** The fields of each command or event, by its type. */
export type Schemas = Readonly<Record<string, z.ZodObject>>;

/** A command or an event, whatever its aggregate. */
export type Message = Readonly<{ type: string; [field: string]: unknown }>;

/** Zod types an object without fields as one that can have none, which would rule out `type` too. */
export type Fields<Value> = Value extends Record<string, never> ? Record<never, never> : Value;

/** The messages of some schemas as they are written, before defaults. */
export type Written<All extends Schemas> = {
  [Type in keyof All & string]: Readonly<{ type: Type } & Fields<z.input<All[Type]>>>;
}[keyof All & string];

/** The messages of some schemas as `decide` and `evolve` are given them. */
export type Parsed<All extends Schemas> = {
  [Type in keyof All & string]: Readonly<{ type: Type } & Fields<z.output<All[Type]>>>;
}[keyof All & string];

/** What `decide` returns to turn a command down. `refused` is a code of the aggregate's own. */
export type CommandRefusal = Readonly<{ refused: string; message: string }>;

/** All that a decision may know beyond the state and the command. `now` is ISO 8601. */
export type DecisionContext = Readonly<{ scope: string; id: string; actor: string; now: string }>;

/** Makes the fields of an event's next version from those of one version. */
// biome-ignore lint/suspicious/noExplicitAny: the schema of an old version is gone, so its author names the type.
export type EventUpcast<Newer = object> = (older: any) => Newer;

export interface AggregateDeclaration<
  State,
  Commands extends Schemas,
  Events extends Schemas,
  Name extends string,
  Internal extends string = string,
> {
  /** Part of every path of this aggregate, and its `nodeType` in queries. It can never change. */
  readonly name: Name;
  readonly commands: Commands;
  readonly events: Events;
  /** For each type of event whose fields have changed, the steps from version 1 on. Steps are never taken out. */
  readonly upcasts?: NoInfer<{
    readonly [Type in keyof Events]?: readonly [...EventUpcast[], EventUpcast<Fields<z.input<Events[Type]>>>];
  }>;
  /** The commands that only a process may send. */
  readonly internal?: readonly Internal[];
  /**
   * Set it to let hosts trust snapshots and stored states after a restart, and raise it whenever `evolve` or anything
   * that it uses changes. Without it, each host replays the events after it starts, which is always right but slower.
   */
  readonly version?: number;
  /** The state before the first event. Every state is a plain JSON object. */
  readonly initial: State;
  /** Pure. It returns the events to store, none if there is nothing to do, or `refuse(code, message)`. */
  decide(
    state: NoInfer<Readonly<State>>,
    command: NoInfer<Parsed<Commands>>,
    context: DecisionContext,
  ): readonly NoInfer<Written<Events>>[] | CommandRefusal;
  /** Pure. It returns the next state, and changes neither argument. */
  evolve(state: NoInfer<Readonly<State>>, event: NoInfer<Parsed<Events>>): NoInfer<State>;
}

/** A stored event, as a process or a projection is given it. `type` narrows `data`. */
export type RecordedEvent<Type extends string = string, Data = unknown, Name extends string = string> = Pick<
  Envelope,
  "at" | "actor" | "onBehalfOf" | "correlation"
> &
  Readonly<{
    type: Type;
    /** The event's fields, upcast to the present version. */
    data: Data;
    /** The name of the aggregate, or of the node's type. */
    nodeType: Name;
    path: string;
    /** The scope of an aggregate, or the parent of a node. */
    scope: string;
    id: string;
    revision: number;
  }>;

type RecordedOf<Events extends Schemas, Types extends keyof Events & string, Name extends string> = {
  [Type in Types]: RecordedEvent<Type, Fields<z.output<Events[Type]>>, Name>;
}[Types];

declare const carried: unique symbol;

/** Some events of one aggregate, for a process or a projection to follow. */
export type EventSelection<Event extends RecordedEvent = RecordedEvent> = Readonly<{
  aggregate: AnyAggregate;
  types: readonly string[];
  /** Never present: it carries the type of the events. */
  [carried]?: Event;
}>;

/** An aggregate, as `defineAggregate` returns it. It is also a node type, for reads, queries and triggers. */
export interface Aggregate<
  State,
  Commands extends Schemas,
  Events extends Schemas,
  Name extends string = string,
  Internal extends string = string,
> extends NodeType<State>,
    Pick<NodeTriggers<State>, "created" | "changed"> {
  readonly name: Name;
  readonly declaration: AggregateDeclaration<State, Commands, Events, Name, Internal>;
  /** The path of its node, for access rules, history and waits. */
  pathOf(scope: string, id: string): string;
  /** Picks the events of these types. Without arguments it picks them all. */
  events<const Types extends keyof Events & string = keyof Events & string>(
    ...types: readonly Types[]
  ): EventSelection<RecordedOf<Events, NoInfer<Types>, Name>>;
}

/** An aggregate whose types are of no concern. */
export type AnyAggregate = Readonly<{
  name: string;
  declaration: Readonly<{
    commands: Schemas;
    events: Schemas;
    upcasts?: Readonly<Record<string, readonly EventUpcast[] | undefined>>;
    internal?: readonly string[];
    version?: number;
    initial: unknown;
    decide(state: never, command: never, context: DecisionContext): unknown;
    evolve(state: never, event: never): unknown;
  }>;
}>;

/** The state of an aggregate, such as `StateOf<typeof Account>`. */
export type StateOf<One extends AnyAggregate> = One["declaration"]["initial"];
/** The commands of an aggregate, such as `CommandOf<typeof Account>`. */
export type CommandOf<One extends AnyAggregate> = Written<One["declaration"]["commands"]>;
/** The events of an aggregate, such as `EventOf<typeof Account>`. */
/** The commands that a caller may send, which excludes the `internal` ones. */
export type PublicCommandOf<One extends AnyAggregate> = One["declaration"]["internal"] extends
  | readonly (infer Internal)[]
  | undefined
  ? Exclude<CommandOf<One>, string extends Internal ? never : Readonly<{ type: Internal }>>
  : never;
export type EventOf<One extends AnyAggregate> = Parsed<One["declaration"]["events"]>;

/** An aggregate is also a node type, for reads, queries and triggers. */
export const isAggregate = (type: object): type is AnyAggregate => "declaration" in type;
