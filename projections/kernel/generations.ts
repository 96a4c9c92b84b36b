import type { Projection } from "./projection.ts";
import { createSchema } from "./schema.ts";
import { mustChange, type Sql, type Statement, statement } from "./sql.ts";

/**
 * A complete set of read models, in its own schemas. Each version has one live generation, and may have others being
 * built.
 */
export type Generation = Readonly<{
  id: number;
  version: string;
  isLive: boolean;
  /** The position of the last projected event, or -1 before the first. The bookmark names the same event. */
  position: string;
  bookmark: string | null;
  /** The host that committed to it last, or null if that host has stopped cleanly. */
  runner: string | null;
  /**
   * A heartbeat counter, named after its column. While there are several generations, each host that uses this one
   * increments it.
   */
  beats: number;
}>;

/** The notifications that hosts send each other on `CHANNEL`. */
export type Notification =
  | Readonly<{ type: "Moved"; id: number; position: string; runner: string | null }>
  /** A query waits for this position. */
  | Readonly<{ type: "Wanted"; id: number; position: string }>
  | Readonly<{ type: "CatalogChanged" }>;

export const CHANNEL = "heddle_catalog";

const TABLE = "heddle_catalog.generations";
const CATALOG_LOCK = statement("select pg_advisory_xact_lock(hashtext('heddle_catalog'))");
/** Matches the schema name `heddle` or `heddle_HASH`, except at the start of a string literal. */
const SCHEMA = /(?<!['\w])heddle(?=(?:_[0-9a-f]{32})?\b)/g;

/**
 * Rewrites a statement's schema names for a generation. Statements are written for the first generation, and must not
 * name a schema in a parameter or in quotes. Users' text is never affected: it is passed in parameters, and a
 * partition's schema is named by a hash.
 */
export const inGeneration = (id: number, given: Statement): Statement =>
  id === 1 ? given : { ...given, text: given.text.replace(SCHEMA, `heddle_g${id}`) };

export const notify = (notification: Notification): Statement =>
  statement("select pg_notify($1, $2)", CHANNEL, JSON.stringify(notification));

export const createCatalog: readonly Statement[] = [
  CATALOG_LOCK,
  statement("create schema if not exists heddle_catalog"),
  statement(`create table if not exists ${TABLE} (
    id serial primary key, version text not null, is_live boolean not null,
    position text not null default '-1', bookmark text, runner text, beats int not null default 0)`),
  statement(`create unique index if not exists one_live on ${TABLE} (version) where is_live`),
];

/** Returns undefined if there is no catalog yet. */
export async function readGenerations(sql: Sql): Promise<readonly Generation[] | undefined> {
  const [found] = await sql.query<{ name: string | null }>(statement(`select to_regclass('${TABLE}')::text as name`));
  return found?.name ? sql.query(statement(`select *, is_live as "isLive" from ${TABLE}`)) : undefined;
}

export async function nextGenerationId(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ id: number }>(statement(`select nextval('${TABLE}_id_seq')::int as id`));
  return Number(row?.id);
}

/** Drops the schemas of the generations that the catalog no longer has. */
export const dropOrphans: readonly Statement[] = [
  CATALOG_LOCK,
  statement(`do $$ declare name text; begin
    for name in select nspname from pg_namespace where nspname ~ '^heddle(_g[0-9]+)?(_[0-9a-f]{32})?$'
        and coalesce(substring(nspname from '^heddle_g([0-9]+)'), '1')::int not in (select id from ${TABLE}) loop
      execute format('drop schema if exists %I cascade', name);
    end loop; end $$`),
];

/** Creating a live generation fails if its version already has one. */
export const createGeneration = (
  { id, version, isLive }: Pick<Generation, "id" | "version" | "isLive">,
  projections: readonly Projection[],
) => [
  ...dropOrphans,
  statement(`insert into ${TABLE} values ($1::int, $2, $3::boolean)`, `${id}`, version, `${isLive}`),
  ...createSchema(projections).map((one) => inGeneration(id, one)),
  notify({ type: "CatalogChanged" }),
];

/** Acts as a fence: the transaction fails if another host has advanced or removed the generation. */
export const moveCheckpoint = (id: number, from: string, to: string, bookmark: string, runner: string): Statement =>
  mustChange(
    `update ${TABLE} set position = $3, bookmark = $4, runner = $5 where id = $1::int and position = $2`,
    `${id}`,
    from,
    to,
    bookmark,
    runner,
  );

export const resign = (id: number, runner: string): Statement =>
  mustChange(`update ${TABLE} set runner = null where id = $1::int and runner = $2`, `${id}`, runner);

export const heartbeat = (id: number): Statement =>
  statement(`update ${TABLE} set beats = beats + 1 where id = $1::int`, `${id}`);

export const promote = ({ id, version }: Generation): readonly Statement[] => [
  CATALOG_LOCK,
  statement(`delete from ${TABLE} where version = $1 and is_live`, version),
  mustChange(`update ${TABLE} set is_live = true where id = $1::int`, `${id}`),
  notify({ type: "CatalogChanged" }),
];

export const remove = ({ id }: Generation): readonly Statement[] => [
  statement(`delete from ${TABLE} where id = $1::int`, `${id}`),
  notify({ type: "CatalogChanged" }),
];

/** A long transaction can hide a generation's heartbeats. This waits for it, and then sees that the position moved. */
export const removeIfUnchanged = ({ id, position, beats }: Generation): readonly Statement[] => [
  statement(
    `delete from ${TABLE} where id = $1::int and position = $2 and beats = $3::int`,
    `${id}`,
    position,
    `${beats}`,
  ),
  notify({ type: "CatalogChanged" }),
];
