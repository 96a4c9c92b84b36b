import { openingsOf } from "../../domain/kernel/node/opening.ts";
import { type Doubt, isInDoubt } from "../../domain/kernel/query/doubt.ts";
import type { Slice } from "../../domain/kernel/query/matches.ts";
import { type Filter, isContent, mayFindType, type Query } from "../../domain/kernel/query/query.ts";
import { wantsContent } from "../../domain/kernel/query/selection.ts";
import { NODE_COLUMNS, type NodeRow } from "./nodes.ts";
import type { Window } from "./page.ts";
import {
  anyOf,
  type Bind,
  doubtSql,
  filterSql,
  folded,
  IS_MAIN,
  phraseSql,
  type SortKey,
  sortKeys,
} from "./query-fields.ts";
import { isBelow, placeSql, type Readable } from "./query-places.ts";
import { recordsFor, type Viewer } from "./read-records.ts";
import { bindings, opaque, type Sql } from "./sql.ts";
import { isVisible, type Visibility } from "./visibility.ts";

export type Asker = Viewer &
  Readonly<{
    /** Where the asker may create nodes. Only `context:create` needs it. */
    creatable: () => Visibility;
  }>;

/** `keys` give the row's place in the order of its slice. */
export type MatchRow = NodeRow & Readonly<{ slice: number; keys: readonly string[]; isDoubtful: boolean }>;

/** SQL for when the node was last active, or opened by the asker. It is null if never. */
function sourceTime(source: NonNullable<Query["source"]>, { actor }: Asker, bind: Bind, readable: Readable): string {
  if (source === "activity") {
    return `(select max(activity.modified_at) from heddle.nodes as activity
      where ${isBelow("activity.path", "node.path || '/_Activity'")} and ${readable("activity.path")})`;
  }
  return `(select opening.modified_at from heddle.nodes as opening where opening.path =
    ${bind(openingsOf(actor))}::text || '/' || encode(sha256(convert_to(node.path, 'utf8')), 'hex'))`;
}

const mayUseIndex = ({ field }: Filter): boolean => field === "nodeType" || field === "path";

/** The conditions on content. A term on a field in doubt must not exclude a doubtful node. */
function contentConditions(slice: Slice, isDoubtful: string | undefined, bind: Bind): readonly string[] {
  const { query, takes, doubts = [] } = slice;
  const termsThatAre = (inDoubt: boolean) => [
    ...query.filters
      .filter(({ field }) => isContent(field) && isInDoubt(field, doubts) === inDoubt)
      .map((filter) => filterSql(filter, bind)),
    ...(isInDoubt([], doubts) === inDoubt ? query.phrases : []).map((phrase) => phraseSql(phrase, bind)),
  ];
  const sure = termsThatAre(false);
  if (takes === "doubtful") return [...sure, isDoubtful ?? "false"];
  if (isDoubtful === undefined) return sure;
  const unsure = termsThatAre(true);
  if (takes === "certain") return [...sure, ...unsure, `not ${isDoubtful}`];
  return unsure.length > 0 ? [...sure, `(${isDoubtful} or ${unsure.join(" and ")})`] : sure;
}

function conditionsOf(
  slice: Slice,
  isDoubtful: string | undefined,
  asker: Asker,
  bind: Bind,
  readable: Readable,
): readonly string[] {
  const { query } = slice;
  const { places, filters, nodeType, context } = query;
  const indexed = [
    ...places.map((place) => placeSql(place, bind, readable)),
    ...filters.filter(mayUseIndex).map((filter) => filterSql(filter, bind)),
  ];
  const others = [readable("node.path"), "node.is_listed"];
  if (nodeType !== undefined) {
    const name = `${bind(nodeType)}::text`;
    indexed.push(`${folded("node.node_type")} = ${folded(name)}`);
    others.push(`node.node_type = ${name}`);
  }
  if (query.is === "main" || query.source === "activity") others.push(IS_MAIN);
  if (context) others.push("strpos('/' || node.path, '/_') = 0");
  if (context === "create") others.push(isVisible("node.path", bind(asker.creatable())));
  others.push(
    ...filters.filter((one) => !mayUseIndex(one) && !isContent(one.field)).map((filter) => filterSql(filter, bind)),
  );
  // An aggregate whose state this host cannot compute might match. It is returned so that the caller gets an error.
  const onContent = contentConditions(slice, isDoubtful, bind);
  if (onContent.length > 0) others.push(`(${onContent.join(" and ")} or node.body -> 'stateFault' is not null)`);
  return [...indexed, opaque(others)];
}

function isAfter(keys: readonly SortKey[], values: readonly string[], bind: Bind): string {
  const compared = keys.map(({ type, descending }, index) => {
    const value = `${bind(values[index] ?? "")}::${type}`;
    return { same: `key${index} = ${value}`, later: `key${index} ${descending ? "<" : ">"} ${value}` };
  });
  return anyOf(
    compared.map(({ later }, index) => [...compared.slice(0, index).map(({ same }) => same), later].join(" and ")),
  );
}

/**
 * The nodes as the caller may see them. Without `offset 0`, the planner would inline the body's expression and its
 * subqueries at every use, and take a second to plan a query that sorts by two fields.
 */
function shownRows(query: Query, asker: Asker, bind: Bind): string {
  const { isListed, bodyOf } = recordsFor(asker, bind);
  const body = mayFindType(query, "Job") ? `${bodyOf("stored")} as body offset 0` : "stored.body";
  return `select path, revision, node_type, created_by, created_at, modified_by, modified_at,
    shown.body, ${isListed("stored")} as is_listed from heddle.nodes as stored, lateral (select ${body}) as shown`;
}

function sliceSql(slice: Slice, index: number, asker: Asker, bind: Bind, readable: Readable): string {
  const { query, limit, after, doubts = [], takes } = slice;
  const isDoubtful = doubts.length > 0 ? anyOf(doubts.map((doubt) => doubtSql(doubt, bind))) : undefined;
  const time = query.source && sourceTime(query.source, asker, bind, readable);
  const keys: readonly SortKey[] = [
    ...(takes === "doubtful" ? [] : query.sorts).flatMap((sort) => sortKeys(sort, bind)),
    ...(time ? [{ sql: time, type: "text", descending: true } as const] : []),
    { sql: "node.path", type: "text", descending: false },
  ];
  const conditions = [
    ...conditionsOf(slice, isDoubtful, asker, bind, readable),
    ...(time ? [`${time} is not null`] : []),
  ];
  const order = keys.map(({ descending }, index) => `key${index}${descending ? " desc" : ""}`).join(", ");
  const body = wantsContent(query) ? "body" : `case when ${isDoubtful ?? false} then body else body - 'content' end`;
  return `(
    select path, revision, ${body} as body, ${isDoubtful ?? false} as "isDoubtful",
      created_by, created_at, modified_by, modified_at, ${index} as slice, row_number() over (order by ${order}) as place,
      jsonb_build_array(${keys.map((_, index) => `key${index}::text`).join(", ")}) as keys
    from (
      select * from (
        select node.*, ${keys.map(({ sql }, index) => `${sql} as key${index}`).join(", ")}
        from (${shownRows(query, asker, bind)}) as node where ${conditions.join(" and ")}) as matches
      where ${after ? isAfter(keys, after, bind) : "true"}
      order by ${order} limit (select ${bind(`${limit}`)}::int)) as node)`;
}

/** One statement answers all of the slices, so that they see the same snapshot. */
export function findMatches(sql: Sql, slices: readonly Slice[], asker: Asker): Promise<readonly MatchRow[]> {
  const { values, bind } = bindings();
  const readable = asker.readable(bind);
  const united = slices.map((slice, index) => sliceSql(slice, index, asker, bind, readable)).join(" union all ");
  return sql.query({
    text: `select ${NODE_COLUMNS}, slice, keys, "isDoubtful" from (${united}) as united order by slice, place`,
    values,
  });
}

/** Finds the doubtful nodes of one type in path order, without checking access. */
export function findDoubtful(sql: Sql, doubt: Doubt, { after, limit }: Window): Promise<readonly NodeRow[]> {
  const { values, bind } = bindings(doubt.nodeType, after, `${limit}`);
  const text = `select ${NODE_COLUMNS} from heddle.nodes as node
    where ${folded("node.node_type")} = ${folded("$1::text")} and node.path > $2 and ${opaque([doubtSql(doubt, bind)])}
    order by node.path limit (select $3::int)`;
  return sql.query({ text, values });
}
