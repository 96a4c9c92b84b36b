import { placesOf } from "../../../domain/documents/document/location.ts";
import type { Field } from "../../../domain/documents/fields/field.ts";
import type { TableCell } from "../../kernel/modules/operation.ts";
import type { DocumentView } from "./documents.ts";

const HEADINGS = ["sha256", "paths", "status", "messageType"];

/** A partition may name a field like one of the other columns. */
const headingOf = (name: string): string => ([...HEADINGS, "text"].includes(name) ? `fields.${name}` : name);

const cellOf = (field: Field | undefined): TableCell =>
  field?.type === "date" || field?.type === "amount" ? { literal: field.value } : (field?.value ?? "");

/** One row for each document, and one column for each field that any of them has. An amount's currency follows it. */
export async function tableOf(documents: AsyncIterable<DocumentView>, withText = false): Promise<TableCell[][]> {
  const hasCurrency = new Map<string, boolean>();
  const rows = [];
  for await (const document of documents) {
    const { sha256, status, messageType, text = "" } = document;
    const fields = new Map(Object.entries(document.fields));
    for (const [name, { type }] of fields) hasCurrency.set(name, hasCurrency.get(name) || type === "amount");
    rows.push({ start: [sha256, placesOf(document).join("\n"), status, messageType ?? ""], fields, text });
  }
  const columns = [...hasCurrency].sort(([a], [b]) => (a < b ? -1 : 1));
  const line = (start: string[], ofField: (name: string) => [TableCell, string], text: string) => [
    ...start,
    ...columns.flatMap(([name, isAmount]) => ofField(name).slice(0, isAmount ? 2 : 1)),
    ...(withText ? [text] : []),
  ];
  return [
    line(HEADINGS, (name) => [headingOf(name), `${headingOf(name)}.currency`], "text"),
    ...rows.map(({ start, fields, text }) =>
      line(start, (name) => [cellOf(fields.get(name)), fields.get(name)?.currency ?? ""], text),
    ),
  ];
}
