import { isObject } from "../json.ts";
import type { MeshNode } from "../node/node.ts";
import type { Query } from "./query.ts";

/**
 * What `select:` leaves of a node. Whatever was not selected is absent, and `content` is never there in part: single
 * fields of it are under `fields`, by the names that selected them.
 */
export type SelectedNode<Content = unknown> = Partial<MeshNode<Content>> &
  Readonly<{ path: string; fields?: Readonly<Record<string, unknown>> }>;

/** Whole nodes, unless the query's text has `select:` or is unknown to the compiler. */
export type Found<Content, Text extends string> = string extends Text
  ? SelectedNode<Content>
  : [Extract<Lowercase<Text>, `${string}select:${string}`>] extends [never]
    ? MeshNode<Content>
    : SelectedNode<Content>;

export const wantsContent = ({ select }: Query): boolean =>
  !select || select.some((field) => typeof field !== "string");

function valueAt(value: unknown, keys: readonly string[]): unknown {
  const [key, ...rest] = keys;
  if (key === undefined) return value;
  if (Array.isArray(value)) return value.flatMap((item) => valueAt(item, keys) ?? []);
  if (!isObject(value)) return undefined;
  const spelt = Object.hasOwn(value, key)
    ? key
    : Object.keys(value).find((own) => own.toLowerCase() === key.toLowerCase());
  return spelt === undefined ? undefined : valueAt(value[spelt], rest);
}

export function selected(node: MeshNode, select: Query["select"]): SelectedNode {
  if (!select) return node;
  const own = select.flatMap((field) =>
    typeof field === "string" ? field : field.length === 0 ? ("content" as const) : [],
  );
  const fields = select.flatMap((field) =>
    typeof field === "string" || field.length === 0 ? [] : [[field.join("."), valueAt(node.content, field) ?? null]],
  );
  return {
    path: node.path,
    ...Object.fromEntries(own.flatMap((field) => (field in node ? [[field, node[field]]] : []))),
    ...(fields.length > 0 && { fields: Object.fromEntries(fields) }),
  };
}
