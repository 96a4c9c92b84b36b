import { isObject } from "../json.ts";
import type { MeshNode } from "../node/node.ts";
import type { Query } from "./query.ts";

/**
 * A node as `select:` returns it. Fields that were not selected are absent. `content` is either whole or absent: single
 * content fields are in `fields`, under the names used to select them.
 */
export type SelectedNode<Content = unknown> = Partial<MeshNode<Content>> &
  Readonly<{ path: string; fields?: Readonly<Record<string, unknown>> }>;

/** The item type of a query: a whole node, unless the text contains `select:` or is not a literal type. */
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
