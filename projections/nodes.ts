import type { Recorded } from "../domain/envelope.ts";
import { kindOf } from "../domain/node/kinds.ts";
import { type Authorship, type MeshNode, meshNode, type NodeBody } from "../domain/node/node.ts";
import type { NodeChange, Projection } from "./projection.ts";
import { folded } from "./query-fields.ts";
import { isBelow } from "./query-places.ts";
import { json, type Sql, statement, withRows } from "./sql.ts";

export type NodeRow = Authorship & Readonly<{ path: string; revision: number; body: NodeBody }>;

/** Selects a `NodeRow` from `heddle.nodes`. */
export const NODE_COLUMNS = `path, revision, body, created_by as "createdBy", created_at as "createdAt",
  modified_by as "modifiedBy", modified_at as "modifiedAt"`;

export const nodeOf = ({ path, revision, body, ...authorship }: NodeRow): MeshNode =>
  meshNode(path, revision, body, authorship);

export async function pathsWithin(sql: Sql, root: string, limit: number): Promise<readonly string[]> {
  const text = `select path from heddle.nodes where path = $1 or ${isBelow("path", "$1::text")} order by path limit $2::int`;
  return (await sql.query<{ path: string }>(statement(text, root, `${limit}`))).map(({ path }) => path);
}

function fold(path: string, events: readonly Recorded[], before: NodeRow | undefined): NodeChange {
  const kind = kindOf(path);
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

const isNew = (events: readonly Recorded[]): boolean => events[0]?.revision === 0;

/** Folds a batch onto the stored nodes, so that each projection writes a row once however many events it had. */
export async function changesIn(batch: readonly Recorded[], sql: Sql): Promise<readonly NodeChange[]> {
  const eventsByPath = new Map<string, Recorded[]>();
  for (const recorded of batch) {
    const events = eventsByPath.get(recorded.path);
    if (events) events.push(recorded);
    else eventsByPath.set(recorded.path, [recorded]);
  }
  const known = [...eventsByPath].flatMap(([path, events]) => (isNew(events) ? [] : [path]));
  const text = `select ${NODE_COLUMNS} from heddle.nodes where path = any (array(select json_array_elements_text($1::json)))`;
  const rows = known.length > 0 ? await sql.query<NodeRow>(statement(text, json(known))) : [];
  const stored = new Map(rows.map((row) => [row.path, row]));
  return Array.from(eventsByPath, ([path, events]) => fold(path, events, stored.get(path)));
}

const INSERT = `
  insert into heddle.nodes
  select path, revision, body->>'nodeType', body, "createdBy", "createdAt", "modifiedBy", "modifiedAt"
  from jsonb_to_recordset($1::jsonb) as changed (
    path text, revision int, body jsonb, "createdBy" text, "createdAt" text, "modifiedBy" text, "modifiedAt" text)`;

const rowsOf = (changes: readonly NodeChange[]) =>
  changes.flatMap(({ path, events, body, authorship }) =>
    body ? [{ path, revision: events.at(-1)?.revision, body, ...authorship }] : [],
  );

/** Every node of every kind. Times are ISO text, which sorts in time order and reads back exactly. */
export const nodes: Projection = {
  tables: [
    `create table heddle.nodes (
      path text collate "C" primary key,
      revision int not null,
      node_type text collate "C" not null,
      body jsonb not null,
      created_by text not null,
      created_at text collate "C" not null,
      modified_by text not null,
      modified_at text collate "C" not null)`,
    `create index on heddle.nodes (${folded("node_type")}, path)`,
  ],

  project: (changes) => [
    ...withRows(
      changes.flatMap(({ path, events }) => (isNew(events) ? [] : [path])),
      "delete from heddle.nodes where path = any (array(select json_array_elements_text($1::json)))",
    ),
    ...withRows(rowsOf(changes), INSERT),
  ],
};
