import { DOCUMENT_PATTERN } from "../domain/access/places.ts";
import { type Reads, SINCE } from "../domain/access/reads.ts";
import { document } from "../domain/document/document.ts";
import { changesTo, type Projection } from "./projection.ts";
import { json, type Sql, statement, withRows } from "./sql.ts";

/** When each document was erased. Its node's own times move on whenever its bytes are met again. */
export const erasures: Projection = {
  tables: [`create table heddle.erasures (document text collate "C" primary key, at text collate "C" not null)`],
  project: (changes) =>
    withRows(
      changesTo(document, changes).flatMap(({ path, events }) =>
        events.flatMap(({ event, envelope: { at } }) =>
          event.type === "DocumentErased" && event.withholdsReaders ? [{ document: path, at }] : [],
        ),
      ),
      `insert into heddle.erasures select * from jsonb_populate_recordset(null::heddle.erasures, $1::jsonb)
       on conflict do nothing`,
    ),
};

/** SQL for whether an entry of a record stands for a document, for something of it, or for a folder that holds it. */
export function standsFor(entry: string, path: string): string {
  const named = `substring(${entry} from '${DOCUMENT_PATTERN}')`;
  const folder = `case when right(${entry}, 1) = '/' then rtrim(${entry}, '/') end`;
  return `${path} >= coalesce(${named}, ${folder} || '/') collate "C"
    and ${path} < coalesce(${named} || '/', ${folder} || '0') collate "C"`;
}

/** SQL for whether a record, begun at some time, may hold text of a document that has been erased since. */
export const holdsErased = (reads: string, begunAt: string): string => `exists (
  select from jsonb_array_elements_text(${reads}) as held (entry), heddle.erasures as erasure
  where ${standsFor("held.entry", "erasure.document")} and erasure.at >= least(${begunAt} collate "C", (
    select min(substr(stamp, ${SINCE.length + 1}) collate "C") from jsonb_array_elements_text(${reads}) as stamp
    where starts_with(stamp, '${SINCE}'))))`;

export async function isErasedAmong(sql: Sql, reads: Reads, begunAt: string): Promise<boolean> {
  const text = `select ${holdsErased("$1::jsonb", "$2::text")} as answer`;
  return (await sql.query<{ answer: boolean }>(statement(text, json(reads), begunAt)))[0]?.answer === true;
}
