import type { Document, Source } from "../domain/document/document.ts";
import type { Labels } from "../domain/document/labels.ts";
import type { Window } from "./page.ts";
import { endOf, json, type Sql, statement } from "./sql.ts";
import { isVisible, type Visibility } from "./visibility.ts";

/** A document that another contains. */
export type Containment = Readonly<{ name: string; document: string }>;

export type Whereabouts = Readonly<{
  /** The files of the container that have its bytes. */
  files: readonly string[];
  /** The present documents that contain it, with their own files and its name there. */
  parents: readonly (Containment & Readonly<{ files: readonly string[] }>)[];
}>;

export type DocumentRow = Whereabouts &
  Readonly<{ path: string; state: Document; labels: Labels | null; children: readonly Containment[] }>;

export type FileRow = Readonly<{ file: string; document: string; stamp: string }>;

/** SQL for whether a document is still in its container: as a file, or inside a document that is. */
export const isPresent = (document: string): string => `exists (
  with recursive holders (path) as (
    select ${document} union select parent from heddle.attachments, holders where child = holders.path)
  select from holders where (select true from heddle.files where files.document = holders.path limit 1))`;

const filesOf = (document: string): string =>
  `to_jsonb(array(select file from heddle.files where files.document = ${document} order by file))`;

/** SQL for the columns of `Whereabouts`. `visibility` is a parameter, such as `$3`. */
export const whereaboutsOf = (document: string, visibility: string): string => `${filesOf(document)} as files,
  to_jsonb(array(
    select jsonb_build_object('name', holder.name, 'document', holder.parent, 'files', ${filesOf("holder.parent")})
    from heddle.attachments as holder where holder.child = ${document} and ${isPresent("holder.parent")}
      and ${isVisible("holder.parent", visibility)}
    order by holder.parent, holder.place)) as parents`;

/** The present documents whose paths start with the prefix. */
export const listDocuments = (
  sql: Sql,
  visibility: Visibility,
  prefix: string,
  { after, limit }: Window,
  only: "all" | "unindexed" = "all",
) =>
  sql.query<DocumentRow>(
    statement(
      `select path, body->'content' as state, ${whereaboutsOf("nodes.path", "$5")},
         (select labels from heddle.labels where document = path),
         to_jsonb(array(
           select jsonb_build_object('name', name, 'document', child)
           from heddle.attachments where parent = path order by place)) as children
       from heddle.nodes
       where node_type = 'Document' and path > greatest($1::text collate "C", $2) and path < $3
         ${only === "unindexed" ? "and body->'content'->>'status' <> 'indexed'" : ""}
         and ${isVisible("path", "$5")} and ${isPresent("nodes.path")}
       order by path limit $4::int`,
      after,
      prefix,
      endOf(prefix),
      `${limit}`,
      visibility,
    ),
  );

/** The present documents that are unindexed, or were made with another pack or model, each with a place to find it. */
export const listOutdated = (sql: Sql, collection: string, pack: string, model: string, { after, limit }: Window) =>
  sql.query<{ path: string; state: Document; source: Source }>(
    statement(
      `select path, body->'content' as state, coalesce(
         (select jsonb_build_object('file', file, 'stamp', stamp) from heddle.files where document = path limit 1),
         (select jsonb_build_object('parent', right(holder.parent, 64)) from heddle.attachments as holder
          where holder.child = nodes.path and ${isPresent("holder.parent")} limit 1)) as source
       from heddle.nodes
       where node_type = 'Document' and path > greatest($1::text collate "C", $2) and path < $3
         and not body->'content' @> $4::jsonb and ${isPresent("nodes.path")}
       order by path limit $5::int`,
      after,
      `${collection}/`,
      endOf(`${collection}/`),
      json({ status: "indexed", labels: { pack }, vectors: { model } }),
      `${limit}`,
    ),
  );

/** What is known of the files after one path, up to and with another. */
export const filesBetween = (sql: Sql, collection: string, after: string, last: string) =>
  sql.query<FileRow>(
    statement(
      `select file, document, stamp from heddle.files
       where collection = $1 and left(file, 400) between left($2, 400) and left($3, 400) and file > $2 and file <= $3`,
      collection,
      after,
      last,
    ),
  );

/** How many documents the files below a root hold, with all that is inside them, and how often they were met. */
export async function countDocuments(sql: Sql, collection: string, rootPrefix: string) {
  const [counts] = await sql.query<{ documents: number; sightings: number }>(
    statement(
      `with recursive
         below as (select document from heddle.files where collection = $1 and starts_with(file, $2)),
         held (path) as (select document from below union select child from heddle.attachments, held where parent = path)
       select (select count(*) from held)::int as documents,
         ((select count(*) from below) + (select count(*) from heddle.attachments, held where parent = path))::int
           as sightings`,
      collection,
      rootPrefix,
    ),
  );
  return counts ?? { documents: 0, sightings: 0 };
}
