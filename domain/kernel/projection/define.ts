import { HeddleError } from "../errors.ts";
import { isObject } from "../json.ts";
import { refuseUnknownFields } from "../parse-argument.ts";
import { checkImmediate } from "../trigger/immediate.ts";
import type { AnyProjection, ProjectionDefinition, QueryDeclaration, Source, Subscription } from "./definition.ts";
import { faultsOfTable, type Tables } from "./tables.ts";

type ColumnLists<Column> = Readonly<{ key?: readonly Column[]; indexes?: readonly (readonly (Column | "path")[])[] }>;

export type ProjectionDeclaration<All extends Tables> = Readonly<{
  /**
   * Raise it when you change a handler, so that the tables are rebuilt from the log. A change to a table or to a
   * followed aggregate's definition causes a rebuild by itself.
   */
  version: number;
  /** The tables, by name. Names use lower-case letters, digits and `_`. */
  tables: All & NoInfer<{ readonly [Name in keyof All]: ColumnLists<keyof All[Name]["columns"]> }>;
}>;

const NAME = /^[A-Za-z][\w-]{0,99}$/;
const NAME_RULE = "a letter, followed by letters, digits, _ and -";

const refusal = (name: string, fault: string) =>
  new HeddleError("InvalidArgument", `The projection ${name} cannot be defined: ${fault}.`);

function* faultsOf({ name, version, tables }: AnyProjection): Generator<string> {
  if (typeof name !== "string" || !NAME.test(name)) yield `its name is not ${NAME_RULE}`;
  if (!Number.isSafeInteger(version) || version < 1) yield "its version is not a whole number from 1";
  if (!isObject(tables) || Object.keys(tables).length === 0) return yield "it has no table";
  for (const [table, declaration] of Object.entries(tables)) yield* faultsOfTable(table, declaration);
}

const isSource = (given: unknown): boolean =>
  isObject(given) && ("declaration" in given || "aggregate" in given || "schema" in given);

function withBuilder(projection: AnyProjection): object {
  const { name, subscriptions, queries } = projection;
  function following(source: Source, handle: Subscription["handle"]) {
    checkImmediate(handle, `A handler of the projection ${name}`);
    return withBuilder({ ...projection, subscriptions: [...subscriptions, { source, handle }] });
  }
  return {
    ...projection,
    on(source: Source, handle: Subscription["handle"]) {
      if (!isSource(source)) throw refusal(name, "`on` takes an aggregate, a selection of events or a node type");
      return following(source, handle);
    },
    onAny: (handle: Subscription["handle"]) => following("any", handle),
    query(queryName: string, declaration: QueryDeclaration) {
      if (!NAME.test(queryName)) throw refusal(name, `the name of the query "${queryName}" is not ${NAME_RULE}`);
      if (Object.hasOwn(queries, queryName)) throw refusal(name, `two queries are called ${queryName}`);
      if (!declaration?.row || typeof declaration.sql !== "function") {
        throw refusal(name, `the query ${queryName} needs the schema row and the function sql`);
      }
      refuseUnknownFields(`The query ${queryName}`, declaration, ["input", "row", "sql"]);
      return withBuilder({ ...projection, queries: { ...queries, [queryName]: declaration } });
    },
  };
}

/**
 * Defines SQL tables that Heddle keeps up to date from the log. Add handlers with `on` and queries with `query`, and
 * pass the result to `openMesh` in `projections`.
 */
export function defineProjection<const All extends Tables>(
  name: string,
  declaration: ProjectionDeclaration<All>,
): ProjectionDefinition<All> {
  refuseUnknownFields(`The projection ${name}`, declaration, ["version", "tables"]);
  const { version, tables } = declaration;
  const projection = { name, version, tables, subscriptions: [], queries: {} };
  const [fault] = faultsOf(projection);
  if (fault) throw refusal(name, fault);
  return withBuilder(projection) as ProjectionDefinition<All>;
}

/** Refuses a projection without handlers or queries. The host calls this, because only then is a definition final. */
export function checkComplete({ name, subscriptions, queries }: AnyProjection): void {
  if (subscriptions.length === 0) throw refusal(name, "it follows no event");
  if (Object.keys(queries).length === 0) throw refusal(name, "it has no query");
}
