import type { Occurrence } from "../../domain/documents/access/occurrences.ts";
import type { SourceName } from "../../domain/documents/document/state.ts";
import { bindings, json, type Sql, statement } from "../kernel/sql.ts";
import { type AccessFilter, predicatesOf, readsContent } from "./access-filter.ts";
import { insideOf } from "./document-queries.ts";
import { hasOccurrence, idOfOccurrence, indexed, isInside, keyOf, liesAt } from "./places.ts";

/** A version that changes whenever any place changes. */
export async function placesVersion(sql: Sql): Promise<string> {
  const [row] = await sql.query<{ version: string }>(
    statement("select position::text as version from heddle.places_version"),
  );
  return row?.version ?? "-1";
}

export type OccurrenceRow = Occurrence & Readonly<{ id: string }>;

/**
 * The occurrences that rules on these documents' nodes may affect: their own, those of later versions, and everything
 * inside them. It also finds files and folders that happen to have the same name as such a node.
 */
export async function occurrencesRuledBy(sql: Sql, documents: readonly string[]): Promise<readonly OccurrenceRow[]> {
  const rows = await sql.query<Omit<OccurrenceRow, "since" | "until"> & { since: string; until: string | null }>(
    statement(
      `with nodes as (select json_array_elements_text($1::json) collate "C" as node),
         heirs as (
           select later.since, later.route from heddle.places as own, lateral (
             select since, route from heddle.places as other
             where ${liesAt("other", "own.place")} and (other.since >= own.since) is true offset 0) as later
           where own.document = any (array(table nodes))
           union
           select since, route from nodes, lateral (
             select since, route from heddle.places
             where ${indexed("place")} between ${indexed("node")} and ${indexed("node || '0'")} offset 0) as namesakes)
       select distinct on (id) ${idOfOccurrence("occurrence")} as id, ${keyOf("occurrence")} as key, document, file, holders,
         occurrence.since::text, until::text, standing
       from heirs, lateral (
         select * from heddle.places as inside where ${isInside("inside", "heirs")} offset 0) as occurrence`,
      json(documents),
    ),
  );
  return rows.map(({ since, until, ...row }) => ({
    ...row,
    since: BigInt(since),
    until: until === null ? undefined : BigInt(until),
  }));
}

async function ask(sql: Sql, path: string, question: (path: string, bind: (value: string) => string) => string) {
  const { bind, values } = bindings(path);
  const text = `select ${question("asked.path", bind)} as answer from (select $1::text collate "C" as path) as asked`;
  return (await sql.query<{ answer: boolean }>({ text, values }))[0]?.answer === true;
}

export const isNodeVisible = (sql: Sql, accessFilter: AccessFilter, path: string): Promise<boolean> =>
  ask(sql, path, (asked, bind) => predicatesOf(accessFilter, bind).node(asked));

export const isContentVisible = (
  sql: Sql,
  reading: AccessFilter,
  erasing: AccessFilter,
  path: string,
): Promise<boolean> =>
  ask(sql, path, (asked, bind) => readsContent(asked, predicatesOf(reading, bind), predicatesOf(erasing, bind)));

/** Whether the caller may see that a document is, or was, in this file or inside this other document. */
export const isSourceVisible = (
  sql: Sql,
  accessFilter: AccessFilter,
  document: string,
  source: SourceName,
): Promise<boolean> =>
  ask(sql, document, (asked, bind) => {
    const { occurrence, named } = predicatesOf(accessFilter, bind);
    return "file" in source
      ? hasOccurrence(
          asked,
          `occurrence.route = '' and occurrence.file = ${bind(source.file)}`,
          occurrence("occurrence"),
        )
      : hasOccurrence(asked, `right(occurrence.parent, 64) = ${bind(source.parent)}`, named("occurrence"));
  });

/**
 * Whether the document has a present or last place at which the caller can see everything inside it. Not every copy of
 * a parent has rows for its attachments, so each attachment is also checked by itself.
 */
export const isWhollyVisible = (sql: Sql, accessFilter: AccessFilter, document: string): Promise<boolean> =>
  ask(sql, document, (asked, bind) => {
    const { node, hidesPartOf } = predicatesOf(accessFilter, bind);
    return `${hasOccurrence(asked, "occurrence.standing <> 'past'", `not ${hidesPartOf("occurrence")}`)} and not exists (
      with recursive ${insideOf(asked)} select from inside where not ${node("inside.path")})`;
  });
