import { guardianOf } from "../../../domain/kernel/access/reads.ts";
import type { Owner } from "../../../domain/kernel/projection/owner.ts";
import { type QueryText, renderQuery } from "../../../domain/kernel/projection/query-text.ts";
import type { Tables } from "../../../domain/kernel/projection/tables.ts";
import { recordsFor, type Viewer } from "../read-records.ts";
import { bindings, json, type Sql, type Statement, statement } from "../sql.ts";
import type { Visibility } from "../visibility.ts";
import { BUILDS, OWNERS_SETTING, PATHS_SETTING, tableOf, viewsOf } from "./builds.ts";

/** What one caller may see: rows with the rule `path` by their paths, and other rows by their owners. */
export type Sight = Readonly<{ paths: Visibility; owners: readonly Owner[] }>;

/** `position` is the checkpoint at the moment when the rows were read. */
export type Answer = Readonly<{ rows: readonly unknown[]; position: string; partitions?: readonly string[] }>;

export const ROWS_MAX = 10_000;

/** Lists the owners that need more than a check of their path. It fails if any table is missing. */
export const ownersToJudge = (build: string, tables: Tables): Statement =>
  statement(
    Object.keys(tables)
      .map((name) => {
        const isViewThere = `'${viewsOf(build)}."${name}"'::regclass is not null`;
        return `select distinct path, _rule as rule from ${tableOf(build, name)} where _rule <> 'path' and ${isViewThere}`;
      })
      .join(" union "),
  );

/** Asks the built-in read models which of these nodes the viewer may read, their content included. */
export async function readableAmong(sql: Sql, viewer: Viewer, paths: readonly string[]): Promise<Set<string>> {
  const { values, bind } = bindings(json(paths.map((path) => ({ path, guardian: guardianOf(path) }))));
  const text = `select asked.path from json_to_recordset($1::json) as asked (path text, guardian text)
    where ${viewer.readable(bind)('(asked.path collate "C")')} and (asked.guardian is null or coalesce((
      select ${recordsFor(viewer, bind).isShown("guardian")} from heddle.nodes as guardian
      where guardian.path = asked.guardian collate "C"), true))`;
  return new Set((await sql.query<{ path: string }>({ text, values })).map(({ path }) => path));
}

/**
 * Returns the statements that run a query. The last yields an `Answer` as JSON, with at most `ROWS_MAX + 1` rows. The
 * answer also lists the partitions in which the caller can see rows of the `surveyed` tables.
 */
export function reading(build: string, sight: Sight, query: QueryText, surveyed: readonly string[]): Statement[] {
  const owners = Object.fromEntries(sight.owners.map(({ rule, path }) => [`${rule} ${path}`, true]));
  const settings = {
    search_path: viewsOf(build),
    timezone: "UTC",
    statement_timeout: "30s",
    [PATHS_SETTING]: sight.paths,
    [OWNERS_SETTING]: json(owners),
  };
  const values: (string | null)[] = [];
  const text = renderQuery(query, (value) => `$${values.push(value)}`);
  const partitions = surveyed.map((name) => `select distinct split_part(path, '/', 1) from "${name}"`).join(" union ");
  return [
    statement("select set_config(key, value, true) from json_each_text($1::json)", json(settings)),
    statement(
      `select json_build_object(
        'position', (select position from ${BUILDS} where id = '${build}'),
        ${partitions && `'partitions', array(${partitions}),`}
        'rows', array(select to_json(_row) from (\n${text}\n) as _row limit ${ROWS_MAX + 1}))::text`,
      ...values,
    ),
  ];
}
