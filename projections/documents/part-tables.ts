import type { StoredPart } from "../../domain/documents/document/content.ts";
import type { Part } from "../../domain/documents/document/parts.ts";
import { type Statement, withRows } from "../kernel/sql.ts";
import { indexOn, SEARCHABLE_COLUMNS, searchable } from "./terms.ts";

/** Documents and logs use the same table layout. */
export const partTables = (schema: string): readonly string[] => [
  `create schema if not exists ${schema}`,
  `create table if not exists ${schema}.parts (
    document text collate "C", part int, start int not null, page int, page_starts int[],
    ${SEARCHABLE_COLUMNS}, text text not null,
    primary key (document, part)) with (toast_tuple_target = 8160)`,
  `create index if not exists parts_terms on ${schema}.parts ${indexOn("terms", 512)}`,
];

/** The parts `first` to `last`, inclusive, of one document or log. */
export type PartRange = Readonly<{ document: string; first: number; last: number }>;

/**
 * SQL that deletes the ranges in its first parameter. It is written this way because the planner, without statistics,
 * would scan the whole table.
 */
export const deleteParts = (table: string): string => `delete from ${table} where ctid = any (array(
  select found.ctid from jsonb_to_recordset($1::jsonb) as gone (document text, first int, last int),
    lateral (select ctid from ${table} where document = gone.document and part between first and last offset 0) as found))`;

export const dropParts = (table: string, ranges: readonly PartRange[]): readonly Statement[] =>
  withRows(ranges, deleteParts(table));

type Owned<Row> = Row & Readonly<{ document: string }>;

export const insertParts = (schema: string, parts: readonly Owned<Part & Partial<StoredPart>>[]) =>
  withRows(
    parts.map(({ document, index, start, text, page, pageStarts }) => {
      return { document, part: index, start, page, page_starts: pageStarts, text, ...searchable(text) };
    }),
    `insert into ${schema}.parts select * from jsonb_populate_recordset(null::${schema}.parts, $1::jsonb)`,
  );
