import { type Span, spansBetween } from "../../domain/kernel/access/asked.ts";
import type { Bind } from "./query-fields.ts";
import { json } from "./sql.ts";

/**
 * What one caller may read, as a parameter for `isVisible`: the paths, in byte order, at which reading starts and
 * stops by turns. The access rule itself draws them, so a query cannot come to another verdict than a read.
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

/** SQL for whether the path in a column is visible. `parameter` is such as `$3`. */
export const isVisible = (column: string, parameter: string): string =>
  `width_bucket(${column} collate "C", array(select json_array_elements_text(${parameter}::json))) % 2 = 1`;

/** SQL for what one caller may read. Each predicate takes the expression for a path, and binds only what it uses. */
export type Readability = Readonly<{
  /** By paths alone, so it is for nodes outside collections. */
  paths: Visibility;
  /** Of any node. */
  readable(bind: Bind): (path: string) => string;
  /** Of a node's content, or of an entry in the record of what a job has read. */
  contentReadable(bind: Bind): (path: string) => string;
  /** SQL for whether a row is a job, question or approval that may quote content which has been erased since. */
  quotesErased(row: string, bind: Bind): string;
}>;
