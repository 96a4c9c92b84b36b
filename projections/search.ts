import pgvector from "pgvector";
import type { Span } from "../domain/document/labels.ts";
import { isPresent, type Whereabouts, whereaboutsOf } from "./document-queries.ts";
import { schemaOf } from "./parts.ts";
import { type Sql, statement } from "./sql.ts";
import { isVisible, type Visibility } from "./visibility.ts";

export type SearchQuery = Readonly<{
  vector: Float32Array;
  model: string;
  /** As `foldedText` gives them. */
  words: string;
  limit: number;
  visibility: Visibility;
}>;

/** The best part of one document. */
export type Match = Whereabouts &
  Readonly<{
    document: string;
    score: number;
    hasWords: boolean;
    partStart: number;
    partText: string;
    /** The window that is nearest in meaning, in the document's text. */
    window: Span;
    pageStarts: readonly number[];
  }>;

export async function contentPartitions(sql: Sql): Promise<readonly string[]> {
  const rows = await sql.query<{ partition: string }>(statement("select partition from heddle.content_partitions"));
  return rows.map(({ partition }) => partition);
}

/**
 * A window scores its cosine to the query, plus a half if its part has every word of the query, plus another half
 * if it has them in a row. A paraphrase is thus ranked by meaning alone, which rank fusion would spoil, while a
 * number or a surname, which no vector captures, still finds its document first.
 */
export function searchPartition(sql: Sql, partition: string, query: SearchQuery): Promise<readonly Match[]> {
  const schema = schemaOf(partition);
  return sql.query<Match>(
    statement(
      `with literal as materialized (
         select document, part, case when strpos(' ' || words || ' ', ' ' || $3 || ' ') > 0 then 1 else 0.5 end as bonus
         from ${schema}.parts where $3 <> '' and string_to_array(words, ' ') @> string_to_array($3, ' ')),
       scored as not materialized (
         select document, part, start, stop, bonus, coalesce(bonus, 0)::float8 - (embedding <#> $1::vector) as score
         from ${schema}.windows left join literal using (document, part) where model = $2),
       ranked as (select document, max(score) as score from scored group by document order by score desc, document offset 0),
       best as (select * from ranked where ${isVisible("document", "$5")} and ${isPresent("ranked.document")} limit $4::int)
       select best.document, best.score, nearest.bonus is not null as "hasWords",
         parts.start as "partStart", parts.text as "partText", jsonb_build_array(nearest.start, nearest.stop) as "window",
         (select starts from ${schema}.pages where pages.document = best.document) as "pageStarts",
         ${whereaboutsOf("best.document", "$5")}
       from best
       cross join lateral (
         select * from scored where scored.document = best.document order by score desc, start, part limit 1) as nearest
       join ${schema}.parts on parts.document = best.document and parts.part = nearest.part`,
      pgvector.toSql(Array.from(query.vector)),
      query.model,
      query.words,
      `${query.limit}`,
      query.visibility,
    ),
  );
}
