import pgvector from "pgvector";
import type { DocumentDate } from "../../domain/documents/document/dates.ts";
import type { Boost } from "../../domain/documents/search/clues.ts";
import type { Form } from "../../domain/documents/search/forms.ts";
import { MEAN_SHARE, type PartOf } from "../../domain/documents/search/sketch.ts";
import { json, opaque, type Sql } from "../kernel/sql.ts";
import { dateOf } from "./document-filters.ts";
import { type Locations, locationsOf } from "./document-queries.ts";
import { matchingLoosely } from "./loose-words.ts";
import { type Scope, within } from "./search-scope.ts";
import { hashedTerms } from "./terms.ts";

export type Meaning = Readonly<{ vector: Float32Array; model: string }>;

/** Finds the `count` parts in the scope whose sketches are nearest to the query. */
export type Nearest = (meaning: Meaning, count: number) => Promise<readonly PartOf[]>;

/** What the documents in scope make of a query's words: the parts with rare clues, and the other forms that occur. */
export type WordEvidence = Readonly<{
  boosts: readonly Boost[];
  forms: readonly Form[];
  /** The most that other forms add to the boost of any part, in any scope of the search. */
  looseBonusMax: number;
}>;

export type SearchQuery = Readonly<{
  /** The query's vector. Without it, the search uses words only. */
  meaning: Meaning | undefined;
  nearest: Nearest;
  /** The query's words, as `foldedText` returns them. */
  words: string;
  /** Called after the sketches have been scanned. */
  evidence: () => Promise<WordEvidence>;
  limit: number;
}>;

/** One matching part. A document that has no parts, and was found by its name, gets an empty one. */
export type Match = Locations &
  Readonly<{
    document: string;
    part: number;
    score: number;
    /** The part contains every word of the query. */
    hasWords: boolean;
    /** The part contains every word of the query, but some only in another form. */
    hasForms: boolean;
    date: DocumentDate;
    start: number;
    text: string;
    page: number | null;
    pageStarts: readonly number[] | null;
    /** Where the window that is nearest in meaning starts, in the whole text. */
    nearest: number | null;
  }>;

type Round = Readonly<{ matches: readonly Match[]; literal: number }>;

/** Sketches return their candidates ranked and word matches do not, so more word matches have to be scored. */
const CANDIDATES_MIN = { near: 200, literal: 1_000 };
const CANDIDATES_PER_HIT = 20;
const WIDENING = 8;
const ALL_FORMS_BONUS = 0.5;

/**
 * A part's score is its cosine to the query, plus its boost for rare clues, plus 0.5 if it has every word of the query,
 * plus another 0.5 if it has them in a row. Candidates come from sketches, words and boosts. Each source is restricted
 * to the scope before it is limited.
 *
 * A part that has every word only in other forms gets less than 0.5. The parts with the words themselves get the most
 * that other forms give any part on top, so that no form can overtake them.
 */
async function round(sql: Sql, scope: Scope, query: SearchQuery, near: readonly PartOf[], candidates: number) {
  const { schema, finds } = scope;
  const { bind, values, passed, admits, sees, fileNames, exists } = within(scope);
  const vector = `${bind(query.meaning ? pgvector.toSql(Array.from(query.meaning.vector)) : "[0]")}::halfvec`;
  const model = bind(query.meaning?.model ?? "");
  const words = `${bind(query.words)}::text`;
  const inRow = `strpos(words, ' ' || ${words} || ' ') > 0`;
  const hasAll = Array.from(new Set(query.words.split(" ")), (word) => `strpos(words, ${bind(` ${word} `)}) > 0`).join(
    " and ",
  );
  const terms = `${bind(hashedTerms(query.words.split(" ")))}::int[]`;
  const { boosts, forms, looseBonusMax } = await query.evidence();
  const loosely = matchingLoosely(query.words, forms, bind);
  const lead = forms.length === 0 ? 0 : ALL_FORMS_BONUS + looseBonusMax;
  const tables = [...(finds === "documents" ? [fileNames()] : []), `${schema}.parts`];
  // A materialized query is planned for all its rows, and so on the index, but is read only as far as the limit.
  const holding = (condition: string, indexed = `terms @> ${terms}`, column = `${inRow} as in_row`) => `(
    with holding as materialized (${tables
      .map(
        (table) => `select document, part, ${column} from (select * from ${table}) as held
          where ${words} <> '' and ${indexed} and ${opaque([admits("held.document"), condition])}`,
      )
      .join(" union all ")})
    table holding limit ${candidates})`;
  const text = `with ${passed},
    near as (
      select * from json_to_recordset(${bind(json(near))}::json) as near (document text collate "C", part int)
      where ${admits("near.document")}),
    phrases as materialized ${holding(inRow)},
    literal as materialized (
      table phrases
      union all select * from ${holding(`not ${inRow} and ${hasAll}`)} as scattered
      where strpos(${words}, ' ') > 0 and (select count(*) < ${candidates} from phrases)),
    loose as materialized (
      select * from ${holding(`${loosely.closeness} > 0 and not (${hasAll})`, loosely.indexed, `${loosely.closeness} as closeness`)} as loose
      -- Other forms rank below the words themselves, so they are not needed once those fill the page.
      where (select count(*) < ${query.limit} from (
        select from (select distinct document${finds === "documents" ? "" : ", part"} from literal offset 0) as hits
        where ${exists("hits.document")} limit ${query.limit}) as page)),
    candidates as (
      select document, part, sum(bonus) as bonus, bool_or(in_row) as in_row, max(closeness) as closeness from (
        select document, part, 0 as bonus, null::boolean as in_row, 0.0 as closeness from near
        union all select document, part, 0, in_row, 0 from literal
        union all select document, part, 0, null, closeness from loose
        union all select document, part, bonus, null, 0 from jsonb_to_recordset(${bind(json(boosts))}::jsonb)
          as boosts (document text, part int, bonus float8)) as found
      group by document, part),
    graded as materialized (
      select document, part, bonus, closeness, coalesce(in_row, (
        -- Where the words are too common for all their parts to be candidates, each candidate is looked at.
        select ${inRow} from ${schema}.parts
        where (select count(*) >= ${candidates} from literal) and parts.document = candidates.document
          and parts.part = candidates.part and terms @> ${terms} and ${hasAll})) as in_row
      from candidates),
    scored as (
      select document, part, nearest.start as nearest, in_row is not null as "hasWords", closeness > 0 as "hasForms",
        coalesce(cosine, 0) + bonus + case in_row
          when true then ${1 + lead} when false then ${0.5 + lead} else ${ALL_FORMS_BONUS} * closeness end as score
      from graded left join lateral (
        select (array_agg(start order by cosine desc, start))[1] as start,
          ${1 - MEAN_SHARE} * max(cosine) + ${MEAN_SHARE} * sum(cosine * mean_weight) as cosine
        from (
          select start, mean_weight, -(embedding <#> ${vector}) as cosine from ${schema}.windows
          where windows.document = graded.document and windows.part = graded.part and model = ${model} offset 0) as windows
      ) as nearest on true),
    ranked as (
      select * from (
        select distinct on (document${finds === "documents" ? "" : ", part"}) * from scored
        order by document, ${finds === "documents" ? "score desc, " : ""}part) as each
      order by score desc, document, part offset 0),
    best as (select * from ranked where ${exists("ranked.document")} limit ${query.limit}),
    matches as (
      select best.*, coalesce(start, 0) as start, coalesce(text, '') as text, page, page_starts as "pageStarts",
        ${dateOf("best.document")} as date, ${locationsOf("best.document", sees, scope.isRecorded)}
      from best left join lateral (
        select * from ${schema}.parts where parts.document = best.document and parts.part = best.part limit 1) as held on true)
    select to_jsonb(array(select to_jsonb(matches) from matches)) as matches,
      (select count(*)::int from literal) + (select count(*)::int from loose) as literal`;
  return (await sql.query<Round>({ text, values }))[0];
}

/** Searches one scope. If one long document or removed documents use up the candidates, it tries again with more. */
export async function searchScope(sql: Sql, scope: Scope, query: SearchQuery): Promise<readonly Match[]> {
  const { meaning, nearest, limit } = query;
  for (let factor = 1; ; factor *= WIDENING) {
    const atLeast = (count: number) => factor * Math.max(count, CANDIDATES_PER_HIT * limit);
    const [nearMax, literalMax] = [atLeast(CANDIDATES_MIN.near), atLeast(CANDIDATES_MIN.literal)];
    const near = meaning ? await nearest(meaning, nearMax) : [];
    const { matches = [], literal = 0 } = (await round(sql, scope, query, near, literalMax)) ?? {};
    const lacksNear = near.length >= nearMax && matches.length < limit;
    const lacksLiteral =
      literal >= literalMax && matches.filter(({ hasWords, hasForms }) => hasWords || hasForms).length < limit;
    if (!lacksNear && !lacksLiteral) return matches;
  }
}
