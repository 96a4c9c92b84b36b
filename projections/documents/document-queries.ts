import type { CorrectedLabels } from "../../domain/documents/annotation/corrected-labels.ts";
import type { DocumentDate } from "../../domain/documents/document/dates.ts";
import type { ListedDocument, Tools } from "../../domain/documents/document/document.ts";
import { stemOf } from "../../domain/documents/document/references.ts";
import type { Source } from "../../domain/documents/document/state.ts";
import type { DocumentFilters } from "../../domain/documents/search/filters.ts";
import { documentAt, PLACES } from "../../domain/kernel/access/places.ts";
import { isOfType } from "../kernel/nodes.ts";
import type { Window } from "../kernel/page.ts";
import { bindings, endOf, json, opaque, type Sql, statement } from "../kernel/sql.ts";
import { type AccessFilter, type AccessPredicates, predicatesOf, readsContent } from "./access-filter.ts";
import { dateOf, passing } from "./document-filters.ts";
import { isPresent, markOf } from "./places.ts";

/** A document that another contains. */
export type Containment = Readonly<{ name: string; document: string }>;

export type Locations = Readonly<{
  /** The files of the container that have the document's content. */
  files: readonly string[];
  /** The present documents that contain it, with their own files and its name there. */
  parents: readonly (Containment & Readonly<{ files: readonly string[] }>)[];
  /** The entries that this answer adds to a job's read record. It is null unless the caller is a job. */
  reads: readonly string[] | null;
}>;

/** `isRecorded` is true for a job, which keeps a record of what it reads. */
export type Reader = Readonly<{ accessFilter: AccessFilter; isRecorded: boolean }>;

export type DocumentRow = Locations &
  Readonly<{
    path: string;
    state: ListedDocument;
    labels: CorrectedLabels | null;
    date: DocumentDate;
    children: readonly Containment[];
    /** Like `reads`, for the children. */
    childReads: readonly string[] | null;
    /** The ids that the document cites, without its own id. */
    citations: readonly Readonly<{ id: string; resolves: boolean }>[];
  }>;

export type FileRow = Readonly<{ file: string; document: string; stamp: string }>;

/** SQL for what lies inside some documents, at any depth. It follows `with recursive`. */
export const insideOf = (documents: string): string => `inside (path) as (
  select child from heddle.attachments where parent = ${documents}
  union select child from inside, lateral (select child from heddle.attachments where parent = inside.path offset 0) as held)`;

/** SQL for the read record entries of the matching places that the caller can see. */
const marksWhere = (condition: string, { named }: AccessPredicates): string =>
  `array(select occurrence.document || '${PLACES}/' || ${markOf("occurrence")} from heddle.places as occurrence
     where ${condition} and ${opaque(["occurrence.standing = 'present'", named("occurrence")])})`;

/** SQL for the columns of `Locations`. The document must already have passed the access filter. */
export function locationsOf(document: string, sees: AccessPredicates, isRecorded: boolean): string {
  const marks = marksWhere(`occurrence.document = ${document}`, sees);
  return `to_jsonb(array(
      select file from heddle.files where files.document = ${document} and ${sees.file("files")} order by file)) as files,
    to_jsonb(array(
      select jsonb_build_object('name', min(name), 'document', parent, 'files',
        coalesce(jsonb_agg(file order by file) filter (where route !~ './'), '[]'))
      from heddle.places as inside
      where inside.document = ${document} and standing = 'present' and ${opaque(["route <> ''", sees.named("inside")])}
      group by parent, substring(route from '[0-9]+$')::int order by parent, substring(route from '[0-9]+$')::int)) as parents,
    ${isRecorded ? `to_jsonb(${marks})` : "null"} as reads`;
}

/** SQL for whether an id names a file or attachment in a collection. `which` narrows them down, as `named.document`. */
const names = (id: string, collection: string, sees: AccessPredicates, which = "true"): string => `exists (
  select from (
    select document from heddle.files where stem = ${id} and ${opaque([`collection = ${collection}`, sees.file("files")])}
    union all
    select child from heddle.attachments
    where stem = ${id} and ${opaque([`starts_with(child, ${collection} || '/')`, sees.attachment("attachments")])}) as named
  where ${which})`;

/** The first documents in the order of their paths. An index serves `indexed`, and `others` are checked row by row. */
const documentsWhere = (
  sees: AccessPredicates,
  isRecorded: boolean,
  indexed: string,
  limit: string,
  ...others: readonly string[]
): string => `
  select path, body->'content' as state, ${locationsOf("nodes.path", sees, isRecorded)}, ${dateOf("nodes.path")} as date,
    (select labels from heddle.labels where document = path),
    to_jsonb(array(
      select jsonb_build_object('name', name, 'document', child)
      from heddle.attachments where parent = path and ${sees.attachment("attachments", "or gone")} order by place)) as children,
    ${isRecorded ? `to_jsonb(${marksWhere("occurrence.parent = nodes.path", sees)})` : "null"} as "childReads",
    to_jsonb(array(
      select jsonb_build_object('id', id, 'resolves', ${names("cited.id", "cited.collection", sees)})
      from heddle.citations as cited
      where cited.document = path and not ${names("cited.id", "cited.collection", sees, opaque(["named.document = cited.document"]))}
      order by place)) as citations
  from heddle.nodes where ${indexed} and ${opaque(["node_type = 'Document'", ...others])}
  order by path limit (select ${limit}::int)`;

/** The documents whose paths start with the prefix, unless they are gone from their container, or erased. */
export function listDocuments(
  sql: Sql,
  { accessFilter, isRecorded }: Reader,
  prefix: string,
  filters: DocumentFilters,
  { after, limit }: Window,
) {
  const { bind, values } = bindings(after, prefix, endOf(prefix), `${limit}`);
  const sees = predicatesOf(accessFilter, bind);
  const passed = passing(filters, bind, sees);
  const isInRange = `path > greatest($1::text collate "C", $2) and path < $3`;
  const text = documentsWhere(
    sees,
    isRecorded,
    passed
      ? `path = any (array(select * from (${passed}) as passed (path) where ${isInRange}))`
      : `${isOfType("Document")} and ${isInRange}`,
    "$4",
    sees.present("nodes.path"),
    "not body->'content' ? 'isErased'",
  );
  return sql.query<DocumentRow>({ text, values });
}

/** The first few documents that match a name, which is a node's path, a SHA-256, or the path of a file. */
export async function findDocuments(
  sql: Sql,
  reader: Reader & Readonly<{ erasing: AccessFilter }>,
  name: string,
): Promise<readonly DocumentRow[]> {
  function find(named: (sees: AccessPredicates, bind: (value: string) => string) => string) {
    const { bind, values } = bindings(name);
    const sees = predicatesOf(reader.accessFilter, bind);
    const isReadable = readsContent("nodes.path", sees, predicatesOf(reader.erasing, bind));
    return sql.query<DocumentRow>({
      text: documentsWhere(sees, reader.isRecorded, named(sees, bind), "10", isReadable),
      values,
    });
  }
  const atNode = documentAt(name) === name ? await find(() => "path = $1") : [];
  if (atNode.length > 0) return atNode;
  return find(
    (sees, bind) => `path = any (array(
      select path from heddle.nodes where node_type = 'Document' and right(path, 64) = $1
      union select document from heddle.files where stem = ${bind(stemOf(name))} and file = $1 and ${sees.file("files")}))`,
  );
}

/** The present documents that are not indexed, or were processed with other tools, each with one of its sources. */
export const listOutdated = (
  sql: Sql,
  collection: string,
  { pack, embeddingModel: model, referencePattern }: Tools,
  { after, limit }: Window,
) =>
  sql.query<{ path: string; state: ListedDocument; source: Source }>(
    statement(
      `select path, body->'content' as state, coalesce(
         (select jsonb_build_object('file', file, 'stamp', stamp) from heddle.files where document = path limit 1),
         (select jsonb_build_object('parent', right(holder.parent, 64)) from heddle.attachments as holder
          where holder.child = nodes.path and ${isPresent("holder.parent")} limit 1)) as source
       from heddle.nodes
       where node_type = 'Document' and path > greatest($1::text collate "C", $2) and path < $3
         and not (body->'content' @> $4::jsonb and body#>>'{content,references,pattern}' is not distinct from $6
           and body#>'{content,text,isPicture}' is null)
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

/** The known files whose paths sort after `after`, up to and including `last`. */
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
