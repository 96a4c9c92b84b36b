import type { Annotation } from "../../domain/documents/annotation/annotation.ts";
import { type Term, taxonomyPath, termKinds } from "../../domain/documents/taxonomy/term.ts";
import type { Window } from "../kernel/page.ts";
import { endOf, json, type Sql, statement } from "../kernel/sql.ts";

const below = (namespace: string) => [`${namespace}/`, endOf(`${namespace}/`)] as const;

export async function termsOf(sql: Sql, partition: string): Promise<readonly Term[]> {
  const text = `select body->'content' as term from heddle.nodes
    where path > $1 and path < $2 and $3::jsonb ? node_type order by path`;
  const types = json(Object.values(termKinds).map(({ nodeType }) => nodeType));
  const rows = await sql.query<{ term: Term }>(statement(text, ...below(taxonomyPath(partition)), types));
  return rows.map(({ term }) => term);
}

/** The packs with which a partition's containers were last ingested, the latest first. */
export async function packsOf(sql: Sql, partition: string): Promise<readonly string[]> {
  const text = `select body#>>'{content,run,pack}' as pack from heddle.nodes
    where path > $1 and path < $2 and node_type = 'StorageBinding' and body#>>'{content,partition}' = $3
      and body#>>'{content,run,pack}' is not null
    group by 1 order by max(modified_at) desc`;
  const rows = await sql.query<{ pack: string }>(statement(text, ...below("Admin/Storage"), partition));
  return rows.map(({ pack }) => pack);
}

const LABELLED_WITH = `path > $1 and path < $2 and node_type = 'Document' and body#>>'{content,labels,pack}' = $3`;

/** The corrected documents, each with its corrections but not its notes. */
export const correctedDocuments = (sql: Sql, partition: string, pack: string) =>
  sql.query<{ path: string; corrections: readonly Annotation[] }>(
    statement(
      `select path, jsonb_path_query_array(body, '$.content.annotations[*] ? (@.corrects == true)') as corrections
       from heddle.nodes where ${LABELLED_WITH} and body#>'{content,annotations}' @> '[{"corrects": true}]' order by path`,
      ...below(`${partition}/_Ingest`),
      pack,
    ),
  );

/** The documents that were labelled with this pack, but by other heads. */
export const staleDocuments = (sql: Sql, partition: string, pack: string, heads: string, { after, limit }: Window) =>
  sql.query<{ path: string }>(
    statement(
      `select path from heddle.nodes
       where ${LABELLED_WITH} and path > $4 and body#>>'{content,labels,heads}' <> $5 order by path limit $6::int`,
      ...below(`${partition}/_Ingest`),
      pack,
      after,
      heads,
      `${limit}`,
    ),
  );
