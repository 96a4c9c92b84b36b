import { includes } from "../../domain/access/permissions.ts";
import { guardianOf, readsOf } from "../../domain/access/reads.ts";
import type { Origin } from "../../domain/envelope.ts";
import { type Recording, withoutRecord } from "../../domain/node/guarded.ts";
import { conform, type NodeType } from "../../domain/node/node-type.ts";
import { parseQuery } from "../../domain/query/parse.ts";
import type { Query } from "../../domain/query/query.ts";
import { type SelectedNode, selected, wantsContent } from "../../domain/query/selection.ts";
import { nodeOf } from "../../projections/nodes.ts";
import { findMatches, type MatchRow, type Slice } from "../../projections/query.ts";
import { visibilityOf } from "../../projections/visibility.ts";
import type { Host } from "../host.ts";

/** A match whose stored content no longer fits its type. */
export type Misfit = Readonly<{ path: string; nodeType: string; fault: string }>;

/** In a typed query, a misfit is among `misfits` alone. In an untyped one it is among `items` too, as it is stored. */
export type QueryResult<Item> = Readonly<{ items: readonly Item[]; misfits: readonly Misfit[] }>;

export type Inquiry = Readonly<{ host: Host; origin: Origin; type: NodeType | undefined }>;

export const queryOf = ({ type }: Inquiry, text: string): Query => ({ ...parseQuery(text), nodeType: type?.name });

function noted({ reads }: Origin, row: MatchRow & Readonly<{ body: Recording }>): MatchRow {
  const isGuardian = guardianOf(row.path) === row.path;
  reads?.add([row.path, ...(isGuardian ? readsOf(row.path, row.body) : [])]);
  return isGuardian ? { ...row, body: withoutRecord(row.body) } : row;
}

/** Asks again if rights change meanwhile, so that no answer rests on a grant that has been revoked. */
export function matchesOf({ host, origin }: Inquiry, slices: readonly Slice[]): Promise<readonly MatchRow[]> {
  const { access, readModels } = host;
  return readModels.query(async (sql) => {
    for (;;) {
      const [rules, readable] = [await access.rules(), await access.visibility(origin)];
      const creatable = () =>
        visibilityOf(rules.scopes(), (path) => includes(rules.permissionsOf(origin, path), "Create"));
      const rows = await findMatches(sql, slices, { ...(await access.viewer(origin)), readable, creatable });
      if (readable === (await access.visibility(origin))) return rows.map((row) => noted(origin, row));
    }
  });
}

/** Holds each path once, where it first came, with all that any of the queries selected of it. */
export function resultOf(
  { host, type }: Inquiry,
  slices: readonly Slice[],
  rows: readonly MatchRow[],
): QueryResult<SelectedNode> {
  const items = new Map<string, SelectedNode>();
  const misfits = new Map<string, Misfit>();
  for (const { slice, keys: _, ...row } of rows) {
    const query = slices[slice]?.query;
    const node = nodeOf(row);
    const { path, nodeType } = node;
    const expected = query && wantsContent(query) ? (type ?? host.nodeTypes.get(nodeType)) : undefined;
    const conformed = expected && conform(expected, node.content);
    if (conformed && "fault" in conformed) misfits.set(path, { path, nodeType, ...conformed });
    const item = selected(
      type && conformed && "content" in conformed ? { ...node, content: conformed.content } : node,
      query?.select,
    );
    const before = items.get(path);
    items.set(
      path,
      before ? { ...before, ...item, ...(before.fields && { fields: { ...before.fields, ...item.fields } }) } : item,
    );
  }
  if (type) for (const path of misfits.keys()) items.delete(path);
  return { items: [...items.values()], misfits: [...misfits.values()] };
}
