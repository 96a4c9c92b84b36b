import { isObject, type Json, storableText } from "../json.ts";

/** JSON cannot hold a symbol, so a caller's input can never be mistaken for SQL. */
const PARTS = Symbol.for("heddle.sql");

export type QueryValue = Json | undefined | QueryText;

/** SQL whose values are kept apart from its text. Only the `sql` tag makes one. */
export type QueryText = Readonly<{ [PARTS]: Readonly<{ texts: readonly string[]; values: readonly QueryValue[] }> }>;

/**
 * A template tag for a projection's queries. Each value becomes a parameter, but a nested `sql` template is inserted as
 * SQL.
 */
export function sql(texts: TemplateStringsArray, ...values: readonly QueryValue[]): QueryText {
  if (!Array.isArray(texts?.raw)) throw new TypeError("sql is a tag for a template, and takes no string.");
  return { [PARTS]: { texts: texts.raw, values } };
}

export const isQueryText = (value: unknown): value is QueryText => isObject(value) && PARTS in value;

/** Formats a value as a PostgreSQL parameter. A list becomes an array, and an object becomes JSON. */
function textOf(value: Json | undefined): string | null {
  if (value === null || value === undefined) return null;
  if (!Array.isArray(value)) return storableText(typeof value === "object" ? JSON.stringify(value) : `${value}`);
  const items = value.map(textOf).map((item) => (item === null ? "null" : `"${item.replace(/["\\]/g, "\\$&")}"`));
  return `{${items.join()}}`;
}

/** Returns the SQL text. `bind` registers a value and returns its placeholder, such as `$3`. */
export function renderQuery(query: QueryText, bind: (value: string | null) => string): string {
  const { texts, values } = query[PARTS];
  const rendered = values.map((value) => (isQueryText(value) ? renderQuery(value, bind) : bind(textOf(value))));
  return texts.map((text, index) => text + (rendered[index] ?? "")).join("");
}
