/** Parameters are text, and cast in the SQL, so that every driver sends them alike. */
export type Statement = Readonly<{ text: string; values?: readonly (string | null)[] }>;

export interface Sql {
  query<Row>(statement: Statement): Promise<readonly Row[]>;
}

export const statement = (text: string, ...values: (string | null)[]): Statement => ({ text, values });

/** JSON for a parameter. PostgreSQL refuses NUL and half a surrogate pair, and one such event must not stop a projection. */
export const json = (value: unknown): string =>
  JSON.stringify(value).replace(/\\(?:\\|u0000|ud[89a-f][0-9a-f]{2})/g, (found) =>
    found === "\\\\" ? found : "\ufffd",
  );

/** A statement that takes rows as its first parameter, or none if there are no rows. */
export const withRows = (rows: readonly unknown[], text: string): readonly Statement[] =>
  rows.length === 0 ? [] : [statement(text, json(rows))];

/** Sorts after every text that starts with the prefix, under the C collation. */
export const endOf = (prefix: string): string => `${prefix}\u{10ffff}`;

/** Collects the values of a statement while its text is written. `bind` gives a value's parameter, such as `$3`. */
export function bindings(...first: string[]) {
  const values = [...first];
  return { values, bind: (value: string): string => `$${values.push(value)}` };
}
