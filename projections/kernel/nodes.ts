import { job } from "../../domain/kernel/job/decider.ts";
import { isObject } from "../../domain/kernel/json.ts";
import type { Kinds } from "../../domain/kernel/node/kinds.ts";
import { type Authorship, type MeshNode, meshNode, type NodeBody } from "../../domain/kernel/node/node.ts";
import { intArray, jsonbArray, textArray } from "./arrays.ts";
import type { Logged, NodeChange, Projection } from "./projection.ts";
import { folded } from "./query-fields.ts";
import { isBelow } from "./query-places.ts";
import { bindings, json, type Sql, type Statement, statement, withRows } from "./sql.ts";

export type NodeRow = Authorship & Readonly<{ path: string; revision: number; body: NodeBody }>;

/** Selects a `NodeRow` from `heddle.nodes`. */
export const NODE_COLUMNS = `path, revision, body, created_by as "createdBy", created_at as "createdAt",
  modified_by as "modifiedBy", modified_at as "modifiedAt"`;

export const nodeOf = ({ path, revision, body, ...authorship }: NodeRow): MeshNode =>
  meshNode(path, revision, body, authorship);

/** SQL that tests whether a row has a built-in type, written so that it can use the index on types. */
export const isOfType = (name: string): string => `${folded("node_type")} = '${name.toLowerCase()}'`;

/** Returns the paths of `root` and the nodes below it, in order and up to `limit`. It checks no rights. */
export async function pathsWithin(sql: Sql, root: string, limit: number): Promise<readonly string[]> {
  const text = `select path from heddle.nodes where path = $1 or ${isBelow("path", "$1::text")} order by path limit $2::int`;
  return (await sql.query<{ path: string }>(statement(text, root, `${limit}`))).map(({ path }) => path);
}

/**
 * Whether a partition has a node of one of these types. Without types, whether it has any node that is not Heddle's
 * own.
 */
export async function holdsNodes(sql: Sql, partition: string, types: readonly string[] | undefined): Promise<boolean> {
  const { bind, values } = bindings(partition);
  const isWanted = types
    ? `${folded("node_type")} = any (array(select ${folded("name")} from json_array_elements_text(${bind(json(types))}::json) as name))`
    : "strpos(path, '/_') = 0";
  const text = `select path from heddle.nodes where ${isBelow("path", "$1::text")} and ${isWanted} limit 1`;
  return (await sql.query({ text, values })).length > 0;
}

/** The first few and the last few nodes of a type, by their paths. */
export function sampleOfType(sql: Sql, nodeType: string, perEnd: number): Promise<readonly NodeRow[]> {
  const end = (direction: string) => `(select ${NODE_COLUMNS} from heddle.nodes
    where ${folded("node_type")} = ${folded("$1::text")} order by path ${direction} limit $2::int)`;
  return sql.query(statement(`${end("asc")} union ${end("desc")}`, nodeType, `${perEnd}`));
}

/** A page of the nodes of a type, by their paths. */
export function pageOfType(sql: Sql, nodeType: string, after: string, limit: number): Promise<readonly NodeRow[]> {
  const text = `select ${NODE_COLUMNS} from heddle.nodes
    where ${folded("node_type")} = ${folded("$1::text")} and path > $2::text order by path limit $3::int`;
  return sql.query(statement(text, nodeType, after, `${limit}`));
}

type Before = Authorship & Readonly<{ body: NodeBody | null }>;

function fold(kinds: Kinds, path: string, events: readonly Logged[], before: Before | undefined): NodeChange {
  const kind = kinds.of(path);
  let body = before?.body ?? null;
  let created = { actor: before?.createdBy ?? "", at: before?.createdAt ?? "" };
  let modified = created;
  for (const { event, envelope } of events) {
    if (body === null) created = envelope;
    modified = envelope;
    body = kind.evolveListed(body, event);
  }
  const authorship = {
    createdBy: created.actor,
    createdAt: created.at,
    modifiedBy: modified.actor,
    modifiedAt: modified.at,
  };
  return { path, kind, events, body, authorship };
}

const isNew = (events: readonly Logged[]): boolean => events[0]?.revision === 0;

/** Groups events by node, and loads the stored row of each node that existed before the batch. */
async function byNode(batch: readonly Logged[], sql: Sql) {
  const eventsByPath = new Map<string, Logged[]>();
  for (const recorded of batch) {
    const events = eventsByPath.get(recorded.path);
    if (events) events.push(recorded);
    else eventsByPath.set(recorded.path, [recorded]);
  }
  const known = [...eventsByPath].flatMap(([path, events]) => (isNew(events) ? [] : [path]));
  const text = `select ${NODE_COLUMNS} from heddle.nodes where path = any (array(select json_array_elements_text($1::json)))`;
  const rows = known.length > 0 ? await sql.query<NodeRow>(statement(text, json(known))) : [];
  const stored = new Map(rows.map((row) => [row.path, row]));
  return Array.from(eventsByPath, ([path, events]) => ({ path, events, row: stored.get(path) }));
}

/**
 * Folds a batch onto the stored nodes, so that each projection writes a row once, however many events it had.
 * `uncommitted` holds the previous batch's changes, which may not be in the tables yet.
 */
export async function changesIn(
  kinds: Kinds,
  batch: readonly Logged[],
  sql: Sql,
  uncommitted: readonly NodeChange[],
): Promise<readonly NodeChange[]> {
  const newer = new Map(uncommitted.map(({ path, body, authorship }) => [path, { body, ...authorship }]));
  return (await byNode(batch, sql)).map(({ path, events, row }) => fold(kinds, path, events, newer.get(path) ?? row));
}

/** Like `changesIn`, for a batch that is already in the tables. A body may reflect a later batch. */
export const changesMadeBy = async (kinds: Kinds, batch: readonly Logged[], sql: Sql): Promise<readonly NodeChange[]> =>
  (await byNode(batch, sql)).map(({ path, events, row }) =>
    isNew(events) ? fold(kinds, path, events, row) : { ...fold(kinds, path, [], row), events },
  );

const INSERT = `insert into heddle.nodes select
  unnest($1::text[]), unnest($2::int[]), unnest($3::text[]), unnest($4::text[]), unnest($5::jsonb[]),
  unnest($6::text[]), unnest($7::text[]), unnest($8::text[]), unnest($9::text[])`;

const REPLACED = [
  "revision",
  "node_type",
  "job_status",
  "body",
  "created_by",
  "created_at",
  "modified_by",
  "modified_at",
];

// No index covers the body, so an updated row stays on its page and leaves nothing to vacuum. PGlite never vacuums.
const UPSERT = `${INSERT} on conflict (path) do update set ${REPLACED.map((name) => `${name} = excluded.${name}`).join(", ")}`;

type Present = NodeChange & Readonly<{ body: NodeBody }>;

const isPresent = (change: NodeChange): change is Present => change.body !== null;

const jobStatusOf = ({ kind, body: { content } }: Present): string | null =>
  kind === job && isObject(content) ? `${content.status}` : null;

function write(text: string, rows: readonly Present[]): readonly Statement[] {
  if (rows.length === 0) return [];
  const authors = (["createdBy", "createdAt", "modifiedBy", "modifiedAt"] as const).map((field) =>
    textArray(rows.map(({ authorship }) => authorship[field])),
  );
  return [
    statement(
      text,
      textArray(rows.map(({ path }) => path)),
      intArray(rows.map(({ events }) => events.at(-1)?.revision ?? 0)),
      textArray(rows.map(({ body }) => body.nodeType)),
      textArray(rows.map(jobStatusOf)),
      jsonbArray(rows.map(({ body }) => json(body))),
      ...authors,
    ),
  ];
}

/** Every node of every kind. Times are ISO text, which sorts in time order and reads back exactly. */
export const nodes: Projection = {
  tables: [
    `create table heddle.nodes (
      path text collate "C" primary key,
      revision int not null,
      node_type text collate "C" not null,
      job_status text collate "C",
      body jsonb not null,
      created_by text not null,
      created_at text collate "C" not null,
      modified_by text not null,
      modified_at text collate "C" not null)`,
    `create index on heddle.nodes (${folded("node_type")}, path)`,
  ],

  project(changes) {
    const present = changes.filter(isPresent);
    return [
      ...withRows(
        changes.filter(({ body }) => body === null).map(({ path }) => path),
        "delete from heddle.nodes where path = any (array(select json_array_elements_text($1::json)))",
      ),
      ...write(
        UPSERT,
        present.filter(({ events }) => !isNew(events)),
      ),
      ...write(
        INSERT,
        present.filter(({ events }) => isNew(events)),
      ),
    ];
  },
};
