import type { z } from "zod";
import type { Envelope } from "../envelope.ts";
import type { NodeType } from "../node/node-type.ts";
import type { NodeTriggers } from "../trigger/node-trigger.ts";

/** The schema of each command's or event's fields, by its type. */
export type Schemas = Readonly<Record<string, z.ZodObject>>;

/** A command or an event of any aggregate. */
export type Message = Readonly<{ type: string; [field: string]: unknown }>;

/** Zod types an empty object as `Record<string, never>`, which would forbid `type` and allow reading any field. */
export type Fields<Value> = Value extends Record<string, never> ? Record<never, never> : Value;

/** Commands or events as a caller writes them, before defaults are applied. */
export type Written<All extends Schemas> = {
  [Type in keyof All & string]: Readonly<{ type: Type } & Fields<z.input<All[Type]>>>;
}[keyof All & string];

/** Commands or events as `decide` and `evolve` receive them, with defaults applied. */
export type Parsed<All extends Schemas> = {
  [Type in keyof All & string]: Readonly<{ type: Type } & Fields<z.output<All[Type]>>>;
}[keyof All & string];

/** What `decide` returns to refuse a command. `refused` is a code that the aggregate chooses. */
export type CommandRefusal = Readonly<{ refused: string; message: string }>;

/** What `decide` may use besides the state and the command. `now` is an ISO 8601 time. */
export type DecisionContext = Readonly<{ scope: string; id: string; actor: string; now: string }>;

/** Converts an event's fields from one version to the next. */
// biome-ignore lint/suspicious/noExplicitAny: the schema of an old version is gone, so its author names the type.
export type EventUpcast<Newer = object> = (older: any) => Newer;

export interface AggregateDeclaration<
  State,
  Commands extends Schemas,
  Events extends Schemas,
  Name extends string,
  Internal extends string = string,
> {
  /** Letters, digits and `_`. It is part of each path, and the `nodeType` in queries, so it can never change. */
  readonly name: Name;
  /** A `z.object` for each type of command. No field may be called `type` or start with `$`. */
  readonly commands: Commands;
  /** A `z.object` for each type of event. Keep every type that has ever been stored. */
  readonly events: Events;
  /**
   * For each event type whose fields have changed, the conversion steps from version 1 onwards. Never remove a step.
   */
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
  /**
   * Returns the events to store, an empty list if there is nothing to do, or `refuse(code, message)`. It must be pure.
   */
  decide(
    state: NoInfer<Readonly<State>>,
    command: NoInfer<Parsed<Commands>>,
    context: DecisionContext,
  ): readonly NoInfer<Written<Events>>[] | CommandRefusal;
  /** Returns the state after one event. It must be pure, and must not modify its arguments. */
  evolve(state: NoInfer<Readonly<State>>, event: NoInfer<Parsed<Events>>): NoInfer<State>;
}

/** A stored event, as a process or a projection receives it. Checking `type` narrows `data`. */
export type RecordedEvent<Type extends string = string, Data = unknown, Name extends string = string> = Pick<
  Envelope,
  "at" | "actor" | "onBehalfOf" | "correlation"
> &
  Readonly<{
    type: Type;
    /** The event's fields, upcast to the current version. */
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
  /** This is never set. It only carries the type of the events. */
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
  /** Returns the path of one aggregate, for access rules, history and waits. */
  pathOf(scope: string, id: string): string;
  /** Selects the events of these types for a process or a projection. Without arguments, it selects all of them. */
  events<const Types extends keyof Events & string = keyof Events & string>(
    ...types: readonly Types[]
  ): EventSelection<RecordedOf<Events, NoInfer<Types>, Name>>;
}

/** Any aggregate, without its specific types. */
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
/** Any event of an aggregate, such as `EventOf<typeof Account>`. */
export type EventOf<One extends AnyAggregate> = Parsed<One["declaration"]["events"]>;

/** An aggregate is also a node type, for reads, queries and triggers. */
export const isAggregate = (type: object): type is AnyAggregate => "declaration" in type;
