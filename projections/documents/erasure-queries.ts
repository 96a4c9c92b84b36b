import type { DocumentStatus } from "../../domain/documents/document/state.ts";
import type { FileHistory, FileOccurrence } from "../../domain/documents/document/versions.ts";
import { placeName } from "../../domain/kernel/access/places.ts";
import { idOf } from "../../domain/kernel/path.ts";
import { bindings, json, opaque, type Sql, statement } from "../kernel/sql.ts";
import { type AccessFilter, predicatesOf } from "./access-filter.ts";
import { insideOf } from "./document-queries.ts";
import { liesAt } from "./places.ts";

const LISTED = `select json_array_elements_text($1::json) collate "C"`;

/** SQL for the documents, in any container of the partition, that have the same bytes as the one at `path`. */
const copiesOf = (path: string): string => `
  select copy.path, copy.body->'content'->>'status' as status from heddle.nodes as copy
  where copy.node_type = 'Document' and right(copy.path, 64) = right(${path}, 64)
    and ${opaque([`split_part(copy.path, '/', 1) = split_part(${path}, '/', 1)`])} offset 0`;

export type Copy = Readonly<{ path: string; status: DocumentStatus }>;

/** The copies of some documents. They include the given documents themselves, if those have been claimed. */
export const listCopies = (sql: Sql, documents: readonly string[]) =>
  sql.query<Copy>(
    statement(
      `select distinct copies.* from (${LISTED}) as given (path), lateral (${copiesOf("given.path")}) as copies order by path`,
      json(documents),
    ),
  );

/** The documents, in any partition, that have this SHA-256. */
export async function documentsHashed(sql: Sql, sha256: string): Promise<readonly string[]> {
  const rows = await sql.query<{ path: string }>(
    statement(
      "select path from heddle.nodes where node_type = 'Document' and right(path, 64) = $1 order by path",
      sha256,
    ),
  );
  return rows.map(({ path }) => path);
}

/** SQL for what lies inside the listed documents, at any depth. */
const INSIDE = insideOf(`any (array(${LISTED}))`);

/**
 * SQL for the present places of a document's bytes in its partition, except inside the documents whose hashes `$2`
 * lists.
 */
const placesElsewhere = (path: string): string => `
  select occurrence.* from (${copiesOf(path)}) as copies, lateral (
    select * from heddle.places where document = copies.path and standing = 'present' and not exists (
      select from jsonb_array_elements(holders) as holder where $2::jsonb ? right(holder->>'document', 64))
    offset 0) as occurrence`;

/** The attachments of a document that occur in the partition only inside the documents in `toErase`. */
export async function attachedOnlyTo(
  sql: Sql,
  document: string,
  toErase: readonly string[],
): Promise<readonly string[]> {
  const rows = await sql.query<{ child: string }>(
    statement(
      `select distinct child from heddle.attachments as own
       where parent = $1 and (select true from (${placesElsewhere("own.child")}) as elsewhere limit 1) is null order by child`,
      document,
      json(toErase.map(idOf)),
    ),
  );
  return rows.map(({ child }) => child);
}

/**
 * The documents that the caller can read inside the given ones, and at no other place. Erased documents are left out.
 */
export async function listContainedOnly(
  sql: Sql,
  accessFilter: AccessFilter,
  documents: readonly string[],
): Promise<readonly string[]> {
  const { bind, values } = bindings(json(documents), json(documents.map(idOf)));
  const { node, occurrence } = predicatesOf(accessFilter, bind);
  const text = `with recursive ${INSIDE}
    select path from inside where not $2::jsonb ? right(path, 64) and ${node("inside.path")}
      and not exists (select from (${copiesOf("inside.path")}) as copies where path = inside.path and status = 'erased')
      and (select true from (${placesElsewhere("inside.path")}) as elsewhere where ${occurrence("elsewhere")} limit 1) is null`;
  return (await sql.query<{ path: string }>({ text, values })).map(({ path }) => path);
}

/** A document and everything that is known to be inside it. A document that has not been opened may contain more. */
export const listEnclosed = (sql: Sql, document: string) =>
  sql.query<{ path: string; isOpened: boolean }>(
    statement(
      `with recursive ${INSIDE}
       select path, coalesce((
         select body->'content' ?| '{text,isErased}' or body#>>'{content,status}' = 'no-text'
         from heddle.nodes where nodes.path = enclosed.path), false) as "isOpened"
       from (${LISTED} union table inside) as enclosed (path)`,
      json([document]),
    ),
  );

/** The given documents that are erased, or that will inherit the erasure of a copy when they are read. */
export const listErasedAmong = (sql: Sql, documents: readonly string[]) =>
  sql.query<{ path: string }>(
    statement(
      `select path from (${LISTED}) as given (path) where (
         select bool_or(status = 'erased') and not bool_or(path = given.path and status not in ('erased', 'claimed'))
         from (${copiesOf("given.path")}) as copies)`,
      json(documents),
    ),
  );

const OCCURRENCE = `select file, document, since::float8 as since, arrival as "cameIn",
  case when until is not null then coalesce(occasion, '') end as "leftIn" from heddle.places as occurrence`;

export const fileHistory = (sql: Sql, collection: string): FileHistory => ({
  at: (file) =>
    sql.query<FileOccurrence>(
      statement(
        `${OCCURRENCE} where ${liesAt("occurrence", `$1::text collate "C"`)} and ${opaque(["route = ''"])}`,
        `${collection}/${placeName(file)}`,
      ),
    ),
  of: (document) =>
    sql.query<FileOccurrence>(statement(`${OCCURRENCE} where document = $1 and ${opaque(["route = ''"])}`, document)),
});
