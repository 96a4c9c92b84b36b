import type { Window } from "../kernel/page.ts";
import { type Sql, statement } from "../kernel/sql.ts";
import type { FileRow } from "./document-queries.ts";
import { isPresent } from "./places.ts";

/** The known files of a collection that have this stem and lie outside the prefix. */
export const filesNamed = (sql: Sql, collection: string, stem: string, outside: string) =>
  sql.query<FileRow>(
    statement(
      "select file, document, stamp from heddle.files where collection = $1 and stem = $2 and not starts_with(file, $3)",
      collection,
      stem,
      outside,
    ),
  );

/** The ids that present documents cite, as `path`, each with the stamps of the known files that it names outside the prefix. */
export const listReferenced = (sql: Sql, collection: string, outside: string, { after, limit }: Window) =>
  sql.query<{ path: string; stamps: Readonly<Record<string, string>> }>(
    statement(
      `select id as path, (
         select coalesce(jsonb_object_agg(file, stamp), '{}') from heddle.files
         where collection = $1 and stem = id and not starts_with(file, $2)) as stamps
       from (
         select distinct id from heddle.citations
         where collection = $1 and id > $3 and ${isPresent("citations.document")} order by id limit $4::int) as cited
       order by id`,
      collection,
      outside,
      after,
      `${limit}`,
    ),
  );
