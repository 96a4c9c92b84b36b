import type { DocumentDate } from "../domain/document/dates.ts";
import type { Tools } from "../domain/document/document.ts";
import type { Labels } from "../domain/document/labels.ts";
import { stemOf } from "../domain/document/references.ts";
import type { Document, Source } from "../domain/document/state.ts";
import type { DocumentFilters } from "../domain/search/filters.ts";
import { dateOf, passing } from "./document-filters.ts";
import { isOfType } from "./nodes.ts";
import type { Window } from "./page.ts";
import { bindings, endOf, json, opaque, type Sql, statement } from "./sql.ts";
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
  Readonly<{
    path: string;
    state: Document;
    labels: Labels | null;
    date: DocumentDate;
    children: readonly Containment[];
    /** Without its own id. */
    citations: readonly Readonly<{ id: string; resolves: boolean }>[];
  }>;

export type FileRow = Readonly<{ file: string; document: string; stamp: string }>;

/** True or null. Asked first, it spares most documents the setting up of a recursion. */
const isFile = (document: string): string =>
  `(select true from heddle.files as own where own.document = ${document} limit 1)`;

/** SQL for whether a document is still in its container: as a file, or inside a document that is. */
export const isPresent = (document: string): string => `coalesce(${isFile(document)}, exists (
  with recursive holders (path) as (
    select ${document} union select parent from heddle.attachments, holders where child = holders.path)
  select from holders where ${isFile("holders.path")}))`;

const filesOf = (document: string): string =>
  `to_jsonb(array(select file from heddle.files where files.document = ${document} order by file))`;

/** SQL for the columns of `Whereabouts`. `visibility` is a parameter, such as `$3`. */
export const whereaboutsOf = (document: string, visibility: string): string => `${filesOf(document)} as files,
  to_jsonb(array(
    select jsonb_build_object('name', holder.name, 'document', holder.parent, 'files', ${filesOf("holder.parent")})
    from heddle.attachments as holder where holder.child = ${document} and ${isPresent("holder.parent")}
      and ${isVisible("holder.parent", visibility)}
    order by holder.parent, holder.place)) as parents`;

/** SQL for whether an id names a file or attachment in a collection. `which` narrows them down, as `named.document`. */
const names = (id: string, collection: string, which: string): string => `exists (
  select from (
    select document from heddle.files where stem = ${id} and ${opaque([`collection = ${collection}`])}
    union all
    select child from heddle.attachments where stem = ${id} and starts_with(child, ${collection} || '/')) as named
  where ${which})`;

/** The first documents in the order of their paths. An index serves `indexed`, and `others` are checked row by row. */
const documentsWhere = (indexed: string, limit: string, ...others: readonly string[]): string => `
  select path, body->'content' as state, ${whereaboutsOf("nodes.path", "$1")}, ${dateOf("nodes.path")} as date,
    (select labels from heddle.labels where document = path),
    to_jsonb(array(
      select jsonb_build_object('name', name, 'document', child)
      from heddle.attachments where parent = path order by place)) as children,
    to_jsonb(array(
      select jsonb_build_object('id', id, 'resolves', ${names("cited.id", "cited.collection", isPresent("named.document"))})
      from heddle.citations as cited
      where cited.document = path and not ${names("cited.id", "cited.collection", opaque(["named.document = cited.document"]))}
      order by place)) as citations
  from heddle.nodes where ${indexed} and ${opaque(["node_type = 'Document'", isVisible("path", "$1"), ...others])}
  order by path limit (select ${limit}::int)`;

/** The documents whose paths start with the prefix, unless they are gone from their container, or erased. */
export function listDocuments(
  sql: Sql,
  visibility: Visibility,
  prefix: string,
  filters: DocumentFilters,
  { after, limit }: Window,
) {
  const { bind, values } = bindings(visibility, after, prefix, endOf(prefix), `${limit}`);
  const passed = passing(filters, bind, (column) => isVisible(column, "$1"));
  const isInRange = `path > greatest($2::text collate "C", $3) and path < $4`;
  const text = documentsWhere(
    passed
      ? `path = any (array(select * from (${passed}) as passed (path) where ${isInRange}))`
      : `${isOfType("Document")} and ${isInRange}`,
    "$5",
    "not body->'content' ? 'isErased'",
    isPresent("nodes.path"),
  );
  return sql.query<DocumentRow>({ text, values });
}

/** The first few documents that go by a name: their node's path, their SHA-256, or the path of a file. */
export async function findDocuments(sql: Sql, visibility: Visibility, name: string): Promise<readonly DocumentRow[]> {
  const atNode = await sql.query<DocumentRow>(statement(documentsWhere("path = $2", "1"), visibility, name));
  if (atNode.length > 0) return atNode;
  const named = `path = any (array(
    select path from heddle.nodes where node_type = 'Document' and right(path, 64) = $2
    union select document from heddle.files where stem = $3 and file = $2))`;
  return sql.query<DocumentRow>(statement(documentsWhere(named, "10"), visibility, name, stemOf(name)));
}

/** The present documents that are unindexed, or were made with other tools, each with a place to find it. */
export const listOutdated = (
  sql: Sql,
  collection: string,
  { pack, embeddingModel: model, referencePattern }: Tools,
  { after, limit }: Window,
) =>
  sql.query<{ path: string; state: Document; source: Source }>(
    statement(
      `select path, body->'content' as state, coalesce(
         (select jsonb_build_object('file', file, 'stamp', stamp) from heddle.files where document = path limit 1),
         (select jsonb_build_object('parent', right(holder.parent, 64)) from heddle.attachments as holder
          where holder.child = nodes.path and ${isPresent("holder.parent")} limit 1)) as source
       from heddle.nodes
       where node_type = 'Document' and path > greatest($1::text collate "C", $2) and path < $3
         and not (body->'content' @> $4::jsonb and body#>>'{content,references,pattern}' is not distinct from $6)
         and ${isPresent("nodes.path")}
       order by path limit $5::int`,
      after,
      `${collection}/`,
      endOf(`${collection}/`),
      json({ status: "indexed", labels: { pack }, vectors: { model } }),
      `${limit}`,
      referencePattern ?? null,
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
