import type { z } from "zod";
import type {
  Aggregate,
  AnyAggregate,
  EventSelection,
  Fields,
  RecordedEvent,
  Schemas,
} from "../aggregate/definition.ts";
import type { JsonObject } from "../json.ts";
import type { NodeType } from "../node/node-type.ts";
import type { QueryText } from "./query-text.ts";
import type { RowChange, Tables, Writers } from "./tables.ts";

/** An event of an aggregate, with the state after it and before it. */
export type AggregateEvent<State, Events extends Schemas, Name extends string> = {
  [Type in keyof Events & string]: RecordedEvent<Type, Fields<z.output<Events[Type]>>, Name> &
    Readonly<{ state: State; before: State }>;
}[keyof Events & string];

/** The creation, change or deletion of a node. `data` is its latest content. A move is a deletion and a creation. */
export type NodeEvent<Content> =
  | (RecordedEvent<"NodeCreated", Content> & Readonly<{ state: Content; before: null }>)
  | (RecordedEvent<"NodeChanged", Content> & Readonly<{ state: Content; before: Content }>)
  | (RecordedEvent<"NodeDeleted", Content> & Readonly<{ state: null; before: Content }>);

/** Returns the row changes for one event. It must be pure and synchronous. */
export type Handler<Event, All extends Tables> = (event: Event, tables: Writers<All>) => readonly RowChange[];

export type Source = AnyAggregate | EventSelection | NodeType | "any";

export type Subscription = Readonly<{ source: Source; handle(event: never, tables: never): readonly RowChange[] }>;

export type QueryDeclaration<Input = never, Row = JsonObject> = Readonly<{
  /** The schema of the input. Without it, the query takes none. */
  input?: z.ZodType | undefined;
  /** The schema of each row of the answer. */
  row: z.ZodType<Row>;
  /** Returns one `select` over the projection's tables, in which the caller sees only the rows that they may read. */
  sql(input: Input): QueryText;
}>;

/** Any projection, without its specific types. */
export type AnyProjection = Readonly<{
  name: string;
  version: number;
  tables: Tables;
  subscriptions: readonly Subscription[];
  queries: Readonly<Record<string, QueryDeclaration>>;
}>;

type QueryTypes = Readonly<Record<string, Readonly<{ input: unknown; row: unknown }>>>;

declare const carried: unique symbol;

/** A projection, as `defineProjection` returns it. Add handlers with `on`, and queries with `query`. */
export interface ProjectionDefinition<All extends Tables = Tables, Queries extends QueryTypes = Record<never, never>>
  extends AnyProjection {
  /** This is never set. It only carries the types of the queries. */
  readonly [carried]?: Queries;

  /** Follows every event of an aggregate, with its state. */
  on<State, Commands extends Schemas, Events extends Schemas, Name extends string>(
    aggregate: Aggregate<State, Commands, Events, Name>,
    handler: Handler<AggregateEvent<State, Events, Name>, All>,
  ): this;
  /** Follows selected events of an aggregate, such as `Account.events("Deposited")`. */
  on<Event extends RecordedEvent>(selection: EventSelection<Event>, handler: Handler<Event, All>): this;
  /** Follows the nodes of a type. */
  on<Content, Input>(type: NodeType<Content, Input>, handler: Handler<NodeEvent<Content>, All>): this;

  /** Follows the events of all nodes, including jobs and other built-in ones. Their `data` is untyped. */
  onAny(handler: Handler<RecordedEvent<string, JsonObject>, All>): this;

  /** Adds a query, which callers run by its name. */
  query<const Name extends string, Row extends JsonObject, Input = void, Given = void>(
    name: Name,
    declaration: QueryDeclaration<NoInfer<Input>, Row> & Readonly<{ input?: z.ZodType<Input, Given> }>,
  ): ProjectionDefinition<All, Queries & Readonly<Record<Name, Readonly<{ input: Given; row: Row }>>>>;
}

export type QueriesOf<One> = One extends Readonly<{ [carried]?: infer Queries extends QueryTypes }> ? Queries : never;

export type QueryName<One> = keyof QueriesOf<One> & string;

export type RowsOf<One, Name extends QueryName<One>> = QueriesOf<One>[Name]["row"][];

/** The query's input as a list of parameters, which is optional where the query needs none. */
export type InputOf<One, Name extends QueryName<One>> = undefined extends QueriesOf<One>[Name]["input"]
  ? [input?: QueriesOf<One>[Name]["input"]]
  : [input: QueriesOf<One>[Name]["input"]];
