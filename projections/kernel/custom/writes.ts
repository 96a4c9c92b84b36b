import type { Owner } from "../../../domain/kernel/projection/owner.ts";
import {
  baseOf,
  type RowChange,
  type RowValues,
  type TableDeclaration,
  type Tables,
} from "../../../domain/kernel/projection/tables.ts";
import { json, type Statement, withRows } from "../sql.ts";
import { primaryKeyOf, quoted, tableOf } from "./builds.ts";

export type OwnedChange = RowChange & Readonly<{ owner: Owner }>;

/** The remaining work on one row, after the removals of a batch. */
type Pending = Readonly<{ key: RowValues; put?: RowValues; added: RowValues[] }>;

const SUMMED = ["integer", "bigint", "numeric"];

/** Groups the changes into three steps with the same outcome: remove, put and add. */
function gather({ key = [] }: TableDeclaration, changes: readonly OwnedChange[]) {
  const byOwner = new Map<string, Map<string, Pending>>();
  const removedBy = new Map<string, RowValues[]>();
  for (const { owner, action, values } of changes) {
    const rows = byOwner.get(json(owner)) ?? new Map<string, Pending>();
    byOwner.set(json(owner), rows);
    const row = { ...values, path: owner.path, _rule: owner.rule };
    const given = key.filter((column) => column in values);
    const keyOf = (one: RowValues) => json(given.map((column) => one[column]));
    const id = keyOf(values);
    if (action === "remove") {
      for (const [other, pending] of rows) if (keyOf(pending.key) === id) rows.delete(other);
      const columns = ["path", "_rule", ...quoted(given)].join();
      if (!removedBy.get(columns)?.push(row)) removedBy.set(columns, [row]);
    } else if (action === "put") rows.set(id, { key: values, put: row, added: [] });
    else if (!rows.get(id)?.added.push(row)) rows.set(id, { key: values, added: [row] });
  }
  const pending = [...byOwner.values()].flatMap((rows) => [...rows.values()]);
  return { removedBy, put: pending.flatMap(({ put }) => put ?? []), added: pending.flatMap(({ added }) => added) };
}

function write(stored: string, table: TableDeclaration, changes: readonly OwnedChange[]): readonly Statement[] {
  const { removedBy, put, added } = gather(table, changes);
  const key = primaryKeyOf(table);
  const others = Object.entries(table.columns)
    .map(([name, type]) => ({ column: `"${name}"`, isSummed: SUMMED.includes(baseOf(type)) }))
    .filter(({ column }) => !key.includes(column));
  const given = `json_populate_recordset(null::${stored}, $1::json)`;
  const onConflict = (sums: boolean) => {
    const assignments = others.map(({ column, isSummed }) =>
      sums && isSummed
        ? `${column} = coalesce(_stored.${column} + excluded.${column}, _stored.${column}, excluded.${column})`
        : `${column} = excluded.${column}`,
    );
    return `on conflict (${key}) do ${others.length > 0 ? `update set ${assignments}` : "nothing"}`;
  };
  const totals = others.map(({ column, isSummed }) =>
    isSummed ? `sum(${column})` : `(array_agg(${column} order by _place desc))[1]`,
  );
  return [
    ...[...removedBy].flatMap(([columns, rows]) =>
      withRows(rows, `delete from ${stored} where (${columns}) in (select ${columns} from ${given})`),
    ),
    ...withRows(put, `insert into ${stored} as _stored select * from ${given} ${onConflict(false)}`),
    ...withRows(
      added,
      `insert into ${stored} as _stored (${[...key, ...others.map(({ column }) => column)]}) select ${[...key, ...totals]}
        from json_array_elements($1::json) with ordinality as _given (_row, _place),
          json_populate_record(null::${stored}, _row)
        group by ${key} ${onConflict(true)}`,
    ),
  ];
}

/** Returns a few statements for each table, however many changes there are. */
export const writesOf = (build: string, tables: Tables, changes: readonly OwnedChange[]): readonly Statement[] =>
  Object.entries(tables).flatMap(([name, table]) =>
    write(
      tableOf(build, name),
      table,
      changes.filter((change) => change.table === name),
    ),
  );
