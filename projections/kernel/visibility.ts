import { type Span, spansBetween } from "../../domain/kernel/access/asked.ts";
import type { Bind } from "./query-fields.ts";
import { json } from "./sql.ts";

/**
 * The paths that one caller may read, as a parameter for `isVisible`. It lists boundaries in byte order, which
 * alternately start and end a readable range. They are computed by the same access check as a read, so queries and
 * reads always agree.
 */
export type Visibility = string;

export function visibilityOf(scopes: readonly string[], mayRead: (path: string) => boolean): Visibility {
  // A scope covers itself, and what starts with it and a slash. No path has a control character, and "0" follows "/".
  const edges = scopes
    .flatMap((scope) => [scope, `${scope}\u0001`, `${scope}/`, `${scope}0`])
    .map((edge) => Buffer.from(edge))
    .sort(Buffer.compare)
    .map(String);
  const turns: string[] = [];
  for (const edge of edges) if (mayRead(edge) !== (turns.length % 2 === 1)) turns.push(edge);
  return json(turns);
}

export const spansIn = (visibility: Visibility): readonly Span[] => spansBetween(JSON.parse(visibility));

/** SQL that tests whether the path in a column is visible. `parameter` is a placeholder such as `$3`. */
export const isVisible = (column: string, parameter: string): string =>
  `width_bucket(${column} collate "C", array(select json_array_elements_text(${parameter}::json))) % 2 = 1`;

/** SQL for what one caller may read. Each predicate takes the expression for a path, and binds only what it uses. */
export type Readability = Readonly<{
  /** Based on paths alone, so it is valid only for nodes outside collections. */
  paths: Visibility;
  /** Tests whether any node is readable, inside or outside a collection. */
  readable(bind: Bind): (path: string) => string;
  /** Tests whether a node's content, or an entry of a read record, is readable. */
  contentReadable(bind: Bind): (path: string) => string;
  /** SQL for whether a row is a job, question or approval that may quote content which has been erased since. */
  quotesErased(row: string, bind: Bind): string;
}>;
