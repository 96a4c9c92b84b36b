import { endOf, json, opaque, type Sql } from "../kernel/sql.ts";
import { type Scope, within } from "./search-scope.ts";
import { hashedTerms } from "./terms.ts";

// Which spellings occur in a scope. A document outside it must add none, or a search would tell what it says.

const PARTS_READ_MAX = 50;

/** The spellings that are a word in the name of a person or an organisation, or in an address. */
export async function namesAmong(sql: Sql, scope: Scope, spellings: readonly string[]): Promise<readonly string[]> {
  if (scope.finds === "logs" || spellings.length === 0) return [];
  const { bind, values, passed, admits, exists } = within(scope);
  const prefix = `${scope.partition}/`;
  const text = `with ${passed}
    select spelling from string_to_table(${bind(spellings.join(" "))}, ' ') as spelling, lateral (
      select from heddle.names
      where word = spelling collate "C" and document > ${bind(prefix)} and document < ${bind(endOf(prefix))}
        and ${opaque([admits("names.document"), exists("names.document")])}
      order by document limit 1) as named`;
  return (await sql.query<{ spelling: string }>({ text, values })).map(({ spelling }) => spelling);
}

/** The spellings that are any word of a part. If many parts hold some of them, a rare one may be missed. */
export async function wordsAmong(sql: Sql, scope: Scope, spellings: readonly string[]): Promise<readonly string[]> {
  if (spellings.length === 0) return [];
  const { bind, values, passed, admits, exists } = within(scope);
  // The subquery hides the number of terms, which would make the planner scan the table instead of the index.
  const text = `with ${passed},
    holding as materialized (
      select words from ${scope.schema}.parts as held
      where terms && (select ${bind(hashedTerms(spellings))}::int[])
        and ${opaque([admits("held.document"), exists("held.document")])})
    select string_to_table(words, ' ') as spelling from (table holding limit ${PARTS_READ_MAX}) as few
    intersect select json_array_elements_text(${bind(json(spellings))}::json)`;
  return (await sql.query<{ spelling: string }>({ text, values })).map(({ spelling }) => spelling);
}
