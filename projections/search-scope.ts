import type { DocumentFilters } from "../domain/search/filters.ts";
import { passing } from "./document-filters.ts";
import { isPresent } from "./document-queries.ts";
import { isBelow } from "./query-places.ts";
import { recordsFor, type Viewer } from "./read-records.ts";
import { bindings, type Sql, statement } from "./sql.ts";
import { isVisible, type Visibility } from "./visibility.ts";

/** Where one search looks. */
export type Scope = Readonly<{
  schema: string;
  /** `documents` gives the best part of each, and looks at the names of files too. The others give every part. */
  finds: "documents" | "parts" | "logs";
  visibility: Visibility;
  viewer: Viewer;
  /** The caller reads all that is in the schema. */
  isOpen: boolean;
  /** Only this node and what is below it. */
  root: string | undefined;
  filters: DocumentFilters;
}>;

/** The partitions that have content tables, and in which the caller can read something. */
export const contentPartitions = (sql: Sql, visibility: Visibility) =>
  sql.query<Readonly<{ partition: string; isOpen: boolean }>>(
    statement(
      `select partition, not varies as "isOpen" from heddle.content_partitions, lateral (
         select exists (select from json_array_elements_text($1::json) as turn where ${isBelow('turn collate "C"', "partition")})
       ) as inside (varies)
       where varies or ${isVisible("(partition || '/')", "$1")}`,
      visibility,
    ),
  );

/** The pieces of SQL that keep a statement inside a scope. Its text must open with `with ${passed}`. */
export function within({ finds, visibility, viewer, isOpen, root, filters }: Scope) {
  const { bind, values } = bindings();
  // PostgreSQL refuses a parameter that the text does not name.
  let bound: string | undefined;
  const turns = () => (bound ??= bind(visibility));
  const readable = (column: string) => isVisible(column, turns());
  const records = recordsFor(viewer, bind, readable);
  const documents = passing(filters, bind, readable);
  const anchor = root === undefined ? undefined : `${bind(root)}::text`;
  const isInRoot = (column: string) => `(${column} = ${anchor} or ${isBelow(column, `${anchor}`)})`;
  return {
    bind,
    values,
    turns,
    readable,
    passed: `passed as materialized (${documents ?? "select"})`,
    admitsAll: isOpen && !anchor && !documents,
    /** Cheap enough for every row of a scan. `is true` makes the set a hash table, whatever size is guessed for it. */
    admits: (column: string): string =>
      [
        isOpen ? "true" : readable(column),
        finds === "logs" && records.isJobShown(column),
        anchor && isInRoot(column),
        documents && `(${column} in (table passed)) is true`,
      ]
        .filter(Boolean)
        .join(" and "),
    /** Too dear for that. */
    exists: (column: string): string =>
      finds === "logs"
        ? "true"
        : `${isPresent(column)} and (select not body->'content' ? 'isErased' from heddle.nodes where nodes.path = ${column})`,
  };
}
