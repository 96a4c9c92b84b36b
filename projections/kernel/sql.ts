/**
 * Parameters are text that the SQL casts, so that every driver sends them the same way. Only a transaction accepts
 * bytes, in binary format.
 */
type Parameter = string | Uint8Array | null;

export type Statement = Readonly<{ text: string; values?: readonly Parameter[] }>;

export interface Sql {
  query<Row>(statement: Statement): Promise<readonly Row[]>;
}

export const statement = (text: string, ...values: Parameter[]): Statement => ({ text, values });

/** JSON for a parameter. PostgreSQL refuses NUL and half a surrogate pair, and one such event must not stop a projection. */
export const json = (value: unknown): string =>
  JSON.stringify(value).replace(/\\(?:\\|u0000|ud[89a-f][0-9a-f]{2})/g, (found) =>
    found === "\\\\" ? found : "\ufffd",
  );

/** A statement that takes rows as its first parameter, or none if there are no rows. */
export const withRows = (rows: readonly unknown[], text: string): readonly Statement[] =>
  rows.length === 0 ? [] : [statement(text, json(rows))];

/** Fails its whole transaction, by dividing by zero, unless the statement changes a row. */
export const mustChange = (text: string, ...values: string[]): Statement =>
  statement(`with changed as (${text} returning 1) select 1 / count(*) from changed`, ...values);

/** Sorts after every text that starts with the prefix, under the C collation. */
export const endOf = (prefix: string): string => `${prefix}\u{10ffff}`;

/** Collects the values of a statement while its text is written. `bind` gives a value's parameter, such as `$3`. */
export function bindings(...first: string[]) {
  const values = [...first];
  return { values, bind: (value: string): string => `$${values.push(value)}` };
}

/**
 * Joins conditions in a form that the planner cannot analyse. PGlite gathers no statistics, so if the planner saw the
 * conditions or a page's limit, it would expect very few matches and sort them all for each page instead of walking an
 * index.
 */
export const opaque = (conditions: readonly string[]): string =>
  `case when ${conditions.join(" and ")} then true else false end`;
