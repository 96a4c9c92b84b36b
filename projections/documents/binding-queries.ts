import type { StorageBinding } from "../../domain/documents/binding/binding.ts";
import { endOf, type Sql, statement } from "../kernel/sql.ts";
import type { FileRow } from "./document-queries.ts";

export type NamedBinding = StorageBinding & Readonly<{ name: string }>;

const BINDINGS = "Admin/Storage/";

/** Those of one partition, or of all. The attached ones come before the detached. */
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
