import { baseOf, type TableDeclaration, type Tables } from "../../../domain/kernel/projection/tables.ts";
import { mustChange, type Statement, statement } from "../sql.ts";
import { isVisible } from "../visibility.ts";

// A build is one set of tables for a user's projection, with its checkpoint. Queries read views with the tables' names,
// which filter the rows by the transaction's settings.

/** `shape` is a fingerprint of the version, the tables and the followed aggregates. `position` starts at -1. */
export type Build = Readonly<{ id: string; name: string; shape: string; position: string; bookmark: string | null }>;

export const BUILDS = "heddle_projections.builds";
export const PATHS_SETTING = "heddle.paths";
export const OWNERS_SETTING = "heddle.owners";

const IN_TURN = statement("select pg_advisory_xact_lock(hashtext('heddle_projections'))");

export const viewsOf = (id: string): string => `heddle_view_${id}`;
const rowsOf = (id: string): string => `heddle_rows_${id}`;
export const tableOf = (id: string, table: string): string => `${rowsOf(id)}."${table}"`;

export const quoted = (names: readonly string[]): string[] => names.map((name) => `"${name}"`);

export const primaryKeyOf = ({ key = [] }: TableDeclaration): string[] => ["path", ...quoted(key), "_rule"];

export const createCatalog: readonly Statement[] = [
  IN_TURN,
  statement("create schema if not exists heddle_projections"),
  statement(`create table if not exists ${BUILDS} (
    id text primary key, name text not null, shape text not null, position text not null default '-1', bookmark text,
    moved_at timestamptz not null default now(), unique (name, shape))`),
];

/** `isIdle` is true if no host has committed to the build for a day. */
export const buildsNamed = (name: string): Statement =>
  statement(`select *, moved_at < now() - interval '1 day' as "isIdle" from ${BUILDS} where name = $1`, name);

function createTable(id: string, name: string, table: TableDeclaration): readonly string[] {
  const { columns, indexes = [] } = table;
  const stored = tableOf(id, name);
  const declared = Object.entries(columns).map(
    ([column, type]) => `"${column}" ${type === baseOf(type) ? `${type} not null` : type}`,
  );
  const own = ['path text collate "C"', "_rule text"];
  return [
    `create table ${stored} (${[...own, ...declared]}, primary key (${primaryKeyOf(table)}))`,
    `create index on ${stored} (_rule, path) where _rule <> 'path'`,
    ...indexes.map((index) => `create index on ${stored} (${quoted(index)})`),
    // The barrier stops a query's own conditions from running on a hidden row, which an error could otherwise reveal.
    `create view ${viewsOf(id)}."${name}" with (security_barrier) as
      select ${["path", ...quoted(Object.keys(columns))]} from ${stored}
      where case when _rule = 'path' then ${isVisible("path", `current_setting('${PATHS_SETTING}')`)}
        else (select current_setting('${OWNERS_SETTING}')::jsonb) ? (_rule || ' ' || path) end`,
  ];
}

/** Fails if the projection has a build of this shape already. */
export const createBuild = ({ id, name, shape }: Build, tables: Tables): readonly Statement[] => [
  statement(`insert into ${BUILDS} values ($1, $2, $3)`, id, name, shape),
  ...[
    `create schema ${rowsOf(id)}`,
    `create schema ${viewsOf(id)}`,
    ...Object.entries(tables).flatMap(([table, declaration]) => createTable(id, table, declaration)),
  ].map((text) => statement(text)),
];

export const dropBuild = (id: string): readonly Statement[] => [
  statement(`delete from ${BUILDS} where id = $1`, id),
  statement(`drop schema if exists ${viewsOf(id)}, ${rowsOf(id)} cascade`),
];

/** Advances the checkpoint. It fails if another host has advanced or dropped the build. */
export const moveBuild = ({ id, position: from }: Build, to: string, bookmark: string): Statement =>
  mustChange(
    `update ${BUILDS} set position = $3, bookmark = $4, moved_at = now() where id = $1 and position = $2`,
    id,
    from,
    to,
    bookmark,
  );
