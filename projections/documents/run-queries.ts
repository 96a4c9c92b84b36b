import type { ListedDocument } from "../../domain/documents/document/document.ts";
import type { Window } from "../kernel/page.ts";
import { bindings, type Sql, statement } from "../kernel/sql.ts";
import { predicatesOf } from "./access-filter.ts";
import { type Locations, locationsOf, type Reader } from "./document-queries.ts";

/** The documents that a run covers: those of the files below its root, and all that they contain or cite, in turn. */
const COVERED = `with recursive covered (path) as (
  select document from heddle.files where collection = $1 and starts_with(file, $2)
  union
  select next.path from covered cross join lateral (
    select child from heddle.attachments where parent = covered.path
    union all
    select files.document from heddle.citations join heddle.files on files.collection = $1 and stem = id
    where citations.document = covered.path) as next (path))`;

/**
 * `occurrences` counts every occurrence of the covered documents. `cited` counts those that are files outside the root.
 */
export async function countCovered(sql: Sql, collection: string, rootPrefix: string) {
  const [counts] = await sql.query<{ documents: number; occurrences: number; cited: number }>(
    statement(
      `${COVERED},
       kept as (select path from covered join heddle.nodes using (path) where body->'content'->>'status' <> 'erased'),
       met as (
         select starts_with(file, $2) as is_below from heddle.files join kept on document = path
         where starts_with(file, $2) or exists (select from heddle.citations where collection = $1 and id = stem))
       select (select count(*) from kept)::int as documents,
         (select count(*) from met where not is_below)::int as cited,
         ((select count(*) from met) + (
           select count(*) from heddle.attachments where parent in (table kept) and child in (table kept)))::int as occurrences`,
      collection,
      rootPrefix,
    ),
  );
  return counts ?? { documents: 0, occurrences: 0, cited: 0 };
}

export function listUnread(
  sql: Sql,
  { accessFilter, isRecorded }: Reader,
  collection: string,
  rootPrefix: string,
  { after, limit }: Window,
) {
  const { bind, values } = bindings(collection, rootPrefix, after, `${limit}`);
  const sees = predicatesOf(accessFilter, bind);
  const text = `${COVERED}
    select path, body->'content' as state, ${locationsOf("nodes.path", sees, isRecorded)} from covered join heddle.nodes using (path)
    where (body->'content' ? 'unread' or body->'content'->'text' ? 'gaps')
      and path > $3 and ${sees.present("nodes.path")} order by path limit $4::int`;
  return sql.query<Locations & { path: string; state: ListedDocument }>({ text, values });
}

/** How many of the documents that are still in a collection's container are in each status. */
export async function countByStatus(sql: Sql, collection: string): Promise<Readonly<Record<string, number>>> {
  const rows = await sql.query<{ status: string; count: number }>(
    statement(
      `with recursive present (path) as (
         select document from heddle.files where collection = $1
         union select child from heddle.attachments, present where parent = present.path)
       select body->'content'->>'status' as status, count(*)::int
       from present, lateral (select body from heddle.nodes where nodes.path = present.path offset 0) as node
       group by 1 order by 1`,
      collection,
    ),
  );
  return Object.fromEntries(rows.map(({ status, count }) => [status, count]));
}
