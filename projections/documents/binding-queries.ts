import type { StorageBinding } from "../../domain/documents/binding/binding.ts";
import { ancestorsOf } from "../../domain/kernel/path.ts";
import { endOf, json, type Sql, statement } from "../kernel/sql.ts";
import type { FileRow } from "./document-queries.ts";
import { indexed, liesAt } from "./places.ts";

export type NamedBinding = StorageBinding & Readonly<{ name: string }>;

const BINDINGS = "Admin/Storage/";

/** Lists the bindings of one partition, or of all. Attached bindings come before detached ones. */
export async function listBindings(sql: Sql, partition?: string): Promise<readonly NamedBinding[]> {
  const rows = await sql.query<{ path: string; state: StorageBinding }>(
    statement(
      `select path, body->'content' as state from heddle.nodes
       where path > $1 and path < $2 and node_type = 'StorageBinding'
         and ($3::text is null or body#>>'{content,partition}' = $3)
       order by body#>>'{content,detachment}' is not null, path`,
      BINDINGS,
      endOf(BINDINGS),
      partition ?? null,
    ),
  );
  return rows.map(({ path, state }) => ({ ...state, name: path.slice(BINDINGS.length) }));
}

export const someFilesOf = (sql: Sql, collection: string, limit: number) =>
  sql.query<FileRow>(
    statement(
      "select file, document, stamp from heddle.files where collection = $1 limit $2::int",
      collection,
      `${limit}`,
    ),
  );

/**
 * The present files at or below each scope, and the files that contain a scope. `place` is the scope, or the place of
 * the containing file.
 */
export const filesUnderRules = (sql: Sql, collection: string, scopes: readonly string[]) =>
  sql.query<FileRow & Readonly<{ place: string }>>(
    statement(
      `with ruled as (
         select given.place, file, document
         from (select json_array_elements_text($2::json) collate "C" as place) as given, lateral (
           select * from heddle.places as occurrence
           where ${indexed("occurrence.place")} between ${indexed("given.place || '/'")} and ${indexed("given.place || '0'")}
             and starts_with(occurrence.place, given.place || '/') offset 0) as occurrence
         where route = '' and standing = 'present'
         union
         select given.place, file, document
         from (select json_array_elements_text($3::json) collate "C" as place) as given, lateral (
           select * from heddle.places as occurrence where ${liesAt("occurrence", "given.place")} offset 0) as occurrence
         where route = '' and standing = 'present')
       select ruled.*, stamp from ruled, lateral (
         select stamp from heddle.files
         where collection = $1 and document = ruled.document and file = ruled.file offset 0) as known`,
      collection,
      json(scopes),
      json([...new Set(scopes.flatMap((scope) => [...ancestorsOf(scope), scope]))]),
    ),
  );

export async function isFileKnown(sql: Sql, collection: string, file: string, sha256: string): Promise<boolean> {
  const text = "select true from heddle.files where document = $1 and file = $2";
  return (await sql.query(statement(text, `${collection}/${sha256}`, file))).length > 0;
}
