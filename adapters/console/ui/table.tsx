import type { ComponentChildren } from "preact";

type TableProps<Row> = Readonly<{
  label: string;
  rows: readonly Row[];
  keyOf: (row: Row) => string;
  /** The cells by their headings. The heading `Actions` is visible only to screen readers. */
  columns: Readonly<Record<string, (row: Row) => ComponentChildren>>;
}>;

/** On a narrow screen each row becomes a block, with its headings beside its cells. */
export const Table = <Row,>({ label, rows, keyOf, columns }: TableProps<Row>) => (
  <table aria-label={label}>
    <thead>
      <tr>
        {Object.keys(columns).map((heading) => (
          <th key={heading} scope="col">
            <span class={heading === "Actions" ? "unseen" : undefined}>{heading}</span>
          </th>
        ))}
      </tr>
    </thead>
    <tbody>
      {rows.map((row) => (
        <tr key={keyOf(row)}>
          {Object.entries(columns).map(([heading, cell]) => (
            <td key={heading} data-heading={heading}>
              <div>{cell(row)}</div>
            </td>
          ))}
        </tr>
      ))}
    </tbody>
  </table>
);
