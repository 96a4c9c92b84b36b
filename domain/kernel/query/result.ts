import { HeddleError } from "../errors.ts";
import type { Match, Slice } from "./matches.ts";
import type { Query } from "./query.ts";
import { type SelectedNode, selected, wantsContent } from "./selection.ts";

/** A match whose stored content no longer fits its type. */
export type Misfit = Readonly<{ path: string; nodeType: string; fault: string }>;

/**
 * The matches of a query. A node that no longer fits its type is listed in `misfits`. An untyped query also lists it in
 * `items`, with its stored content.
 */
export type QueryResult<Item> = Readonly<{ items: readonly Item[]; misfits: readonly Misfit[] }>;

/** Gives the matches of each slice, from the read models or from a host. */
export type Find = (slices: readonly Slice[]) => Promise<readonly (readonly Match[])[]>;

/** Lists each path once, at its first position, with every field that any of the queries selected. */
export function resultOf(queries: readonly Query[], matches: readonly (readonly Match[])[]): QueryResult<SelectedNode> {
  const items = new Map<string, SelectedNode>();
  const misfits = new Map<string, Misfit>();
  for (const [index, query] of queries.entries()) {
    for (const { node, fault } of matches[index] ?? []) {
      const { path, nodeType } = node;
      if (fault !== undefined && wantsContent(query)) misfits.set(path, { path, nodeType, fault });
      const item = selected(node, query.select);
      const before = items.get(path);
      items.set(
        path,
        before ? { ...before, ...item, ...(before.fields && { fields: { ...before.fields, ...item.fields } }) } : item,
      );
    }
  }
  if (queries.some(({ nodeType }) => nodeType !== undefined)) for (const path of misfits.keys()) items.delete(path);
  return { items: [...items.values()], misfits: [...misfits.values()] };
}

const QUERIES_MAX = 100;
export const SYNCED_MATCHES_MAX = 10_000;

export function checkUnion(queries: readonly Query[]): void {
  if (queries.length > 0 && queries.length <= QUERIES_MAX) return;
  throw new HeddleError("InvalidArgument", `A synced query takes from 1 to ${QUERIES_MAX} queries.`);
}

/** One result of a synced query. */
export async function wholeResult(find: Find, queries: readonly Query[]): Promise<QueryResult<SelectedNode>> {
  const slices = queries.map((query) => ({ query, limit: Math.min(query.limit ?? Infinity, SYNCED_MATCHES_MAX + 1) }));
  const result = resultOf(queries, await find(slices));
  if (new Set([...result.items, ...result.misfits].map(({ path }) => path)).size <= SYNCED_MATCHES_MAX) return result;
  throw new HeddleError(
    "TooLarge",
    `A synced query holds at most ${SYNCED_MATCHES_MAX} nodes. Narrow it, or add limit:.`,
  );
}
