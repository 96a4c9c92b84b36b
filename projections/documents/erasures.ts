import { KEEPS_NO_TEXT } from "../../domain/documents/access/erased.ts";
import { document } from "../../domain/documents/document/document.ts";
import { DOCUMENT_PATTERN } from "../../domain/kernel/access/places.ts";
import { type Reads, SINCE } from "../../domain/kernel/access/reads.ts";
import { executorType } from "../../domain/workflow/approval/approval.ts";
import { isOfType } from "../kernel/nodes.ts";
import { changesTo, type Projection } from "../kernel/projection.ts";
import { recordOf, recordsFor, type Viewer } from "../kernel/read-records.ts";
import { bindings, json, type Sql, statement, withRows } from "../kernel/sql.ts";
import { isVisible } from "../kernel/visibility.ts";

/**
 * When each document was erased. The node's modification time cannot be used, as it changes whenever the bytes are
 * found again.
 */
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

/** SQL for whether a read record entry refers to a document, to something below it, or to a folder that contains it. */
function standsFor(entry: string, path: string): string {
  const named = `substring(${entry} from '${DOCUMENT_PATTERN}')`;
  const folder = `case when right(${entry}, 1) = '/' then rtrim(${entry}, '/') end`;
  return `${path} >= coalesce(${named}, ${folder} || '/') collate "C"
    and ${path} < coalesce(${named} || '/', ${folder} || '0') collate "C"`;
}

/** SQL for whether a read record that began at `begunAt` may cover text of a document that has been erased since. */
const holdsErased = (reads: string, begunAt: string): string => `exists (
  select from jsonb_array_elements_text(${reads}) as held (entry), heddle.erasures as erasure
  where ${standsFor("held.entry", "erasure.document")} and erasure.at >= least(${begunAt} collate "C", (
    select min(substr(stamp, ${SINCE.length + 1}) collate "C") from jsonb_array_elements_text(${reads}) as stamp
    where starts_with(stamp, '${SINCE}'))))`;

export async function isErasedAmong(sql: Sql, reads: Reads, begunAt: string): Promise<boolean> {
  const text = `select ${holdsErased("$1::jsonb", "$2::text")} as answer`;
  return (await sql.query<{ answer: boolean }>(statement(text, json(reads), begunAt)))[0]?.answer === true;
}

/** SQL for `keepsNoText`. */
const keepsNoText = (row: string): string =>
  `(coalesce(${row}.body->'content'->>'jobType', '${executorType("")}' || (${row}.body->'content'->>'activity'), '') ~ '${KEEPS_NO_TEXT}')`;

export const quotesErased = (row: string): string =>
  `case when exists (select from heddle.erasures) and (${row}.node_type = 'Job' or ${row}.body ? 'reads')
    and not ${keepsNoText(row)} then ${holdsErased(recordOf(row), `${row}.created_at`)} else false end`;

/** The jobs that are shown to the viewer, and will not be once these documents are erased. */
export async function jobsThatRead(sql: Sql, viewer: Viewer, documents: readonly string[]): Promise<readonly string[]> {
  const { bind, values } = bindings(viewer.paths, json(documents));
  const hasRead = `exists (
    select from jsonb_array_elements_text(${recordOf("job")}) as held (entry), json_array_elements_text($2::json) as toErase
    where ${standsFor("held.entry", "toErase")})`;
  const text = `select path from heddle.nodes as job where ${isOfType("Job")}
    and case when ${isVisible("path", "$1")} and not ${keepsNoText("job")} and ${hasRead}
      then ${recordsFor(viewer, bind).isShown("job")} end`;
  return (await sql.query<{ path: string }>({ text, values })).map(({ path }) => path);
}
