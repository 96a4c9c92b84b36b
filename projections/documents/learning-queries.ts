import type { Annotation } from "../../domain/documents/annotation/annotation.ts";
import type { Labeller } from "../../domain/documents/document/state.ts";
import { LABEL_SETS, type TermSet } from "../../domain/documents/labelling/taxonomy.ts";
import { type FieldTerm, type Term, taxonomyPath, termKinds } from "../../domain/documents/taxonomy/term.ts";
import type { Window } from "../kernel/page.ts";
import { endOf, json, type Sql, statement } from "../kernel/sql.ts";

const below = (namespace: string) => [`${namespace}/`, endOf(`${namespace}/`)] as const;

async function termsIn<Kind>(sql: Sql, partition: string, sets: readonly TermSet[]): Promise<readonly Kind[]> {
  const text = `select body->'content' as term from heddle.nodes
    where path > $1 and path < $2 and $3::jsonb ? node_type order by path`;
  const types = json(sets.map((set) => termKinds[set].nodeType));
  const rows = await sql.query<{ term: Kind }>(statement(text, ...below(taxonomyPath(partition)), types));
  return rows.map(({ term }) => term);
}

export const termsOf = (sql: Sql, partition: string) => termsIn<Term>(sql, partition, LABEL_SETS);

export const fieldTermsOf = (sql: Sql, partition: string) => termsIn<FieldTerm>(sql, partition, ["fields"]);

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

const TRAINS_HEADS = "'$.content.annotations[*] ? (@.corrects == true && !exists(@.isOfField))'";

/** The documents with corrected labels, each with those corrections. */
export const correctedDocuments = (sql: Sql, partition: string, pack: string) =>
  sql.query<{ path: string; corrections: readonly Annotation[] }>(
    statement(
      `select path, jsonb_path_query_array(body, ${TRAINS_HEADS}) as corrections
       from heddle.nodes where ${LABELLED_WITH} and body @? ${TRAINS_HEADS} order by path`,
      ...below(`${partition}/_Ingest`),
      pack,
    ),
  );

/** The documents that were labelled with this pack, but by other heads or other rules for fields. */
export const staleDocuments = (
  sql: Sql,
  partition: string,
  pack: string,
  labeller: Labeller,
  { after, limit }: Window,
) =>
  sql.query<{ path: string }>(
    statement(
      `select path from heddle.nodes
       where ${LABELLED_WITH} and path > $4 and not body#>'{content,labels}' @> $5::jsonb order by path limit $6::int`,
      ...below(`${partition}/_Ingest`),
      pack,
      after,
      json(labeller),
      `${limit}`,
    ),
  );
