import { type Clue, digitGrams, type Posting } from "../../domain/documents/search/clues.ts";
import { compoundPattern, pieceGrams } from "../../domain/documents/search/compounds.ts";
import { json, opaque, type Sql } from "../kernel/sql.ts";
import { namesPerson } from "./document-filters.ts";
import { isGone } from "./places.ts";
import { type Scope, within } from "./search-scope.ts";
import { hashedTerms } from "./terms.ts";

/** A clue that occurs in more parts than this is too common to be worth reading them all. */
const POSTINGS_MAX = 100;

/** A higher count would not change any score. */
const DOCUMENTS_COUNTED_MAX = 5_000;

function termsOf({ kind, text, form }: Clue) {
  if (kind === "code") return { sought: hashedTerms(digitGrams(text)), pattern: ` ${[...text].join(" ?")} ` };
  if (form?.kind === "piece") return { sought: hashedTerms(pieceGrams(text)), pattern: compoundPattern(text) };
  return { sought: hashedTerms([text]), word: text };
}

type Postings = Readonly<{ postings: readonly Posting[]; common: readonly number[]; documents: number }>;

/**
 * Finds the parts that contain each rare clue, lists the common clues, and counts the documents. Only what is in the
 * scope counts.
 */
export async function postingsOf(sql: Sql, scope: Scope, clues: readonly Clue[]) {
  const { bind, values, passed, admits, sees, fileNames, exists } = within(scope);
  const isName = scope.finds === "logs" ? "false" : namesPerson("found.document", "clues.word");
  // A materialized query is planned for all its rows, and so on the index, but is read only as far as the limit.
  const found = (table: string) => `
    select clue, document, part, ${isName} as "isName", count > ${POSTINGS_MAX} as "isCommon" from clues, lateral (
      with holding as materialized (
        select document, part from (select * from ${table}) as held
        where terms @> sought and coalesce(strpos(words, ' ' || word || ' ') > 0, words ~ pattern)
          and ${opaque([admits("held.document"), `not ${isGone("held.document")}`])})
      select *, count(*) over (), row_number() over () from (table holding limit ${POSTINGS_MAX + 1}) as few) as found
    where count <= ${POSTINGS_MAX} or row_number = 1`;
  const text = `with ${passed},
    clues as (
      select * from jsonb_to_recordset(${bind(json(clues.map((one, clue) => ({ clue, ...termsOf(one) }))))}::jsonb)
        as clues (clue int, sought int[], word text, pattern text)),
    postings as materialized (
      ${found(`${scope.schema}.parts`)}
      ${scope.finds === "documents" ? `union all ${found(fileNames())}` : ""})
    select to_jsonb(array(select to_jsonb(postings) from postings where not "isCommon" and ${exists("postings.document")})) as postings,
      to_jsonb(array(select clue from postings where "isCommon")) as common,
      (select count(*)::int from (
        select from heddle.labels where ${opaque([sees.admits("labels.document"), `not ${isGone("labels.document")}`])}
        limit ${DOCUMENTS_COUNTED_MAX}) as counted) as documents`;
  const [row] = await sql.query<Postings>({ text, values });
  return row ?? { postings: [], common: [], documents: 0 };
}
