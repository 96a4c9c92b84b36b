import { baseOf, type TableDeclaration, type Tables } from "../../../domain/kernel/projection/tables.ts";
import { mustChange, type Statement, statement } from "../sql.ts";
import { isVisible } from "../visibility.ts";

// A build is one set of tables of a user's projection, with its checkpoint. Queries never see those tables, but views
// of the same names, which hold the rows that the settings of the transaction admit.

/** `shape` stands for the version and the tables. Before the first event the position is -1. */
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

/** `isIdle` says that no host has committed to it for a day. */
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
    // The barrier keeps a query's own conditions from meeting a hidden row, of which an error could then tell.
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

/** The fence: it fails if another host has moved the build, or has dropped it. */
export const moveBuild = ({ id, position: from }: Build, to: string, bookmark: string): Statement =>
  mustChange(
    `update ${BUILDS} set position = $3, bookmark = $4, moved_at = now() where id = $1 and position = $2`,
    id,
    from,
    to,
    bookmark,
  );
