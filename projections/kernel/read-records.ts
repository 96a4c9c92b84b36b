import { ASKED, SPAN_SEPARATOR } from "../../domain/kernel/access/asked.ts";
import { SINCE } from "../../domain/kernel/access/reads.ts";
import { ALWAYS_SHOWN, BLANKS } from "../../domain/kernel/job/withheld.ts";
import type { Bind } from "./query-fields.ts";
import { json } from "./sql.ts";
import { isVisible, type Readability } from "./visibility.ts";

// SQL that decides who sees the content of a job, a question or an approval. `ReadRecords` does this for a single node.

export type Viewer = Readability &
  Readonly<{
    actor: string;
    /**
     * The scopes that the viewer cannot read although they can read the parent. One that ends in a slash may have
     * unreadable nodes anywhere inside it.
     */
    holes: readonly string[];
  }>;

const JOBS_SATELLITE = "^([^/]+/_Job/[^/]+)/_(?:Log|Flag)(?:/|$)";

const shownFields = (row: string) =>
  `jsonb_build_object(${ALWAYS_SHOWN.map((field) => `'${field}', ${row}.body->'content'->'${field}'`).join(", ")})`;

/** SQL for a row's read record. It must agree with `readsOf`. */
export const recordOf = (row: string): string =>
  `coalesce(${row}.body->'reads', jsonb_build_array(split_part(${row}.path, '/', 1) || '/'))`;

type Bound = Readonly<{ actor: string; holes: string; paths: string }>;

function readsSpan(entry: string, { holes, paths }: Bound): string {
  const [from, to] = [2, 3].map((part) => `split_part(${entry}, '${SPAN_SEPARATOR}', ${part}) collate "C"`);
  return `${isVisible(`(${from})`, paths)}
    and not exists (select from json_array_elements_text(${paths}::json) as turn where turn > ${from} and turn < ${to})
    and not exists (select from json_array_elements_text(${holes}) as hole
      where right(hole, 1) = '/' and hole < ${to} and rtrim(hole, '/') || '0' > ${from})`;
}

export function recordsFor({ actor, contentReadable, holes, paths, quotesErased }: Viewer, bind: Bind) {
  const readsContent = contentReadable(bind);
  // Bound on first use, because PostgreSQL refuses a parameter that the statement does not use.
  let bound: Bound | undefined;

  function isShown(row: string): string {
    bound ??= { actor: `${bind(actor)}::text`, holes: `${bind(json(holes))}::json`, paths: bind(paths) };
    return `(${row}.body->'reads' = '[]' or (${row}.created_by = ${bound.actor}
      or ${row}.body->'content'->>'requester' = ${bound.actor}
      or not exists (
        select from jsonb_array_elements_text(${recordOf(row)}) as record (entry)
        where case when starts_with(record.entry, '${SINCE}') then false
          when starts_with(record.entry, '${ASKED}') then not (${readsSpan("record.entry", bound)})
          else not (${readsContent("rtrim(record.entry, '/')")}) or right(record.entry, 1) = '/' and exists (
            select from json_array_elements_text(${bound.holes}) as hole
            where starts_with(hole, record.entry) or right(hole, 1) = '/' and starts_with(record.entry, hole)) end))
      and not ${quotesErased(row, bind)}) is true`;
  }

  /** For a log or a flag, whether the viewer may see its job's content. True for any other path. */
  const isJobShown = (path: string): string =>
    `not exists (select from heddle.nodes as guardian
      where guardian.path = substring(${path} from '${JOBS_SATELLITE}') collate "C" and not (${isShown("guardian")}))`;

  return {
    isShown,
    isJobShown,
    /** Whether the row is listed for the viewer at all. A job is listed even if its content is withheld. */
    isListed: (row: string): string =>
      `case when ${row}.node_type in ('Question', 'Approval') then ${isShown(row)}
        when ${row}.node_type in ('Flag', 'JobLog', 'JobLogVectors') then ${isJobShown(`${row}.path`)} else true end`,
    /** A row's body, without any content that is withheld from the viewer. */
    bodyOf: (row: string): string =>
      `case when ${row}.node_type <> 'Job' or ${isShown(row)} then ${row}.body
        else jsonb_build_object('nodeType', 'Job', 'reads', '[]'::jsonb, 'content', ${shownFields(row)} || '${json(BLANKS)}') end`,
  };
}
