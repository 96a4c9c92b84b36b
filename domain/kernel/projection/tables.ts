import { z } from "zod";
import { type Json, jsonFault } from "../json.ts";
import { refuseUnknownFields } from "../parse-argument.ts";

type Values = {
  text: string;
  integer: number;
  bigint: number;
  /** A string keeps digits that a number would lose. */
  numeric: number | string;
  boolean: boolean;
  /** Such as `2026-03-01`. */
  date: string;
  /** ISO 8601, with its zone. */
  timestamptz: string;
  jsonb: NonNullable<Json>;
};

export type BaseType = keyof Values;

/** A PostgreSQL type. A column is required unless its type ends in ` null`. */
export type ColumnType = BaseType | `${BaseType} null`;

export type TableDeclaration = Readonly<{
  /** The columns and their types. Heddle adds the column `path`, which says who may see the row. */
  columns: Readonly<Record<string, ColumnType>>;
  /** The columns that distinguish the rows of one path. Without them, each path has at most one row. */
  key?: readonly string[];
  /** The columns of each index. */
  indexes?: readonly (readonly string[])[];
  /**
   * Whether a row belongs to one node, or is shared by all nodes in a scope or partition. A shared row is visible only
   * to those who may read everything there. Default: `node`.
   */
  per?: "node" | "scope" | "partition";
}>;

export type Tables = Readonly<Record<string, TableDeclaration>>;

type ValueOf<Type> = Type extends `${infer Base extends BaseType} null`
  ? Values[Base] | null | undefined
  : Values[Type & BaseType];

type RowOf<Columns> = Readonly<
  { [Name in keyof Columns as Columns[Name] extends BaseType ? Name : never]: ValueOf<Columns[Name]> } & {
    [Name in keyof Columns as Columns[Name] extends BaseType ? never : Name]?: ValueOf<Columns[Name]>;
  }
>;

type KeyOf<Table extends TableDeclaration> =
  Table extends Readonly<{ key: readonly (infer Name)[] }>
    ? { readonly [One in Name & keyof Table["columns"]]?: ValueOf<Table["columns"][One]> }
    : never;

export type RowValues = Readonly<Record<string, unknown>>;

/**
 * A change to a table, made by `put`, `add` or `remove`. It names no path, so an event can change only the rows of its
 * own node, scope or partition.
 */
export type RowChange = Readonly<{ table: string; action: "put" | "add" | "remove"; values: RowValues }>;

export interface TableWriter<Table extends TableDeclaration> {
  /** Inserts the row, or replaces the one with its key. */
  put(row: RowOf<Table["columns"]>): RowChange;
  /** Like `put`, but adds the numbers outside the key to those of the existing row. */
  add(row: RowOf<Table["columns"]>): RowChange;
  /** Removes the path's rows whose key has these values. Without a key, it removes all of the path's rows. */
  remove(key?: KeyOf<Table>): RowChange;
}

export type Writers<All extends Tables> = { readonly [Name in keyof All]: TableWriter<All[Name]> };

export function writersOf<All extends Tables>(tables: All): Writers<All> {
  const writerOf = (table: string): TableWriter<never> => ({
    put: (values) => ({ table, action: "put", values }),
    add: (values) => ({ table, action: "add", values }),
    remove: (values) => ({ table, action: "remove", values: values ?? {} }),
  });
  return Object.fromEntries(Object.keys(tables).map((name) => [name, writerOf(name)])) as Writers<All>;
}

const SCHEMAS: Readonly<Record<BaseType, z.ZodType>> = {
  text: z.string(),
  integer: z.int32(),
  bigint: z.int(),
  numeric: z.union([z.number(), z.string().regex(/^-?\d+(\.\d+)?$/)]),
  boolean: z.boolean(),
  date: z.iso.date(),
  timestamptz: z.iso.datetime({ offset: true }),
  jsonb: z.custom((value) => value !== null && !jsonFault(value, "It"), "Give plain JSON other than null"),
};

/** These types have one spelling for each value, so the host and the database agree on which keys are equal. */
const KEY_TYPES: readonly string[] = ["text", "integer", "bigint", "boolean", "date"];

const NAME = /^[a-z][a-z0-9_]{0,49}$/;

export const baseOf = (type: ColumnType): BaseType => type.replace(/ null$/, "") as BaseType;

/** Returns the schema that validates the values of each kind of change. */
export function schemasOf({ columns, key = [] }: TableDeclaration): Record<RowChange["action"], z.ZodType<RowValues>> {
  const fields = Object.entries(columns).map(([name, type]) => {
    const schema = SCHEMAS[baseOf(type)];
    return [name, type === baseOf(type) ? schema : schema.nullish()] as const;
  });
  const row = z.strictObject(Object.fromEntries(fields));
  // A key that is undefined by mistake would remove every row.
  const given = fields.filter(([name]) => key.includes(name)).map(([name, schema]) => [name, schema.exactOptional()]);
  return { put: row, add: row, remove: z.strictObject(Object.fromEntries(given)) };
}

export function* faultsOfTable(name: string, table: TableDeclaration): Generator<string> {
  refuseUnknownFields(`The table ${name}`, table, ["columns", "key", "indexes", "per"]);
  const { columns = {}, key = [], indexes = [], per = "node" } = table;
  for (const one of [name, ...Object.keys(columns)]) {
    if (!NAME.test(one))
      yield `"${one}" is not a lower-case letter followed by up to 49 lower-case letters, digits and _`;
  }
  for (const [column, type] of Object.entries(columns)) {
    if (column === "path") yield `${name} declares the column path, which Heddle adds itself`;
    if (typeof type === "string" && Object.hasOwn(SCHEMAS, baseOf(type))) continue;
    yield `the type of ${name}.${column} is not one of ${Object.keys(SCHEMAS).join(", ")}`;
  }
  for (const [place, column] of key.entries()) {
    if (key.indexOf(column) !== place) yield `the key of ${name} has ${column} twice`;
    if (KEY_TYPES.includes(columns[column] ?? "")) continue;
    yield `the key of ${name} has ${column}, which is not a required column of one of the types ${KEY_TYPES.join(", ")}`;
  }
  for (const index of indexes) {
    const isKnown = index.length > 0 && index.every((column) => column === "path" || Object.hasOwn(columns, column));
    if (!isKnown) yield `an index of ${name} is not a list of its columns`;
  }
  if (!["node", "scope", "partition"].includes(per)) yield `the rows of ${name} are not per node, scope or partition`;
}
