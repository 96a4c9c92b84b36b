import type { Source } from "../../domain/documents/document/state.ts";
import { type Sql, statement } from "../kernel/sql.ts";

/** A few of the files and documents that contain a document now, least deeply nested first. */
export const presentSources = (sql: Sql, document: string) =>
  sql.query<{ source: Source; depth: number }>(
    statement(
      `select case when parent is null then jsonb_build_object('file', file, 'stamp', '')
         else jsonb_build_object('parent', right(parent, 64)) end as source, min(jsonb_array_length(holders)) as depth
       from heddle.places where document = $1 and standing = 'present' group by 1 order by 2, 1 limit 16`,
      document,
    ),
  );
