import pgvector from "pgvector";
import type { StoredPart } from "../domain/document/content.ts";
import type { Part } from "../domain/document/parts.ts";
import { foldedText } from "../domain/document/words.ts";
import { digitGrams } from "../domain/search/clues.ts";
import { type Statement, withRows } from "./sql.ts";

/** SQL for the indexed terms of a row that has the columns of `searchable`. */
export const TERMS = "string_to_array(words || grams, ' ')";

/** The words have a space at each end too, so that any of them can be sought with its spaces. */
export function searchable(text: string): Readonly<{ words: string; grams: string }> {
  const words = foldedText(text);
  return { words: ` ${words} `, grams: digitGrams(words).join(" ") };
}

/** Each search reads all entries that await sorting in, so few are let wait. */
export const TERMS_INDEX = `using gin (${TERMS}) with (gin_pending_list_limit = 512)`;

/**
 * Documents and logs have tables of one shape. A sketch is a bit for each dimension of a window's vector. Search
 * scans the sketches, which are a sixteenth of the size, and reads only the vectors of the nearest.
 */
export const partTables = (schema: string): readonly string[] => [
  `create schema if not exists ${schema}`,
  `create table if not exists ${schema}.parts (
    document text collate "C", part int, start int not null, page int, page_starts int[],
    words text collate "C" not null, grams text collate "C" not null, text text not null,
    primary key (document, part)) with (toast_tuple_target = 8160)`,
  `create index if not exists parts_terms on ${schema}.parts ${TERMS_INDEX}`,
  `create table if not exists ${schema}.windows (
    document text collate "C" not null, part int not null, start int not null,
    model text collate "C" not null, embedding halfvec storage main not null)`,
  `create index if not exists windows_part on ${schema}.windows (document, part)`,
  `create table if not exists ${schema}.sketches (
    part int not null, model text collate "C" not null, document text collate "C" not null, bits varbit not null)`,
  `create index if not exists sketches_part on ${schema}.sketches (document, part)`,
];

export const PART_TABLES = ["parts", "windows", "sketches"] as const;

/** Parts `first` up to and with `last` of one document or log. */
export type PartRange = Readonly<{ document: string; first: number; last: number }>;

export const dropParts = (table: string, ranges: readonly PartRange[]): readonly Statement[] =>
  withRows(
    ranges,
    // Without statistics the planner would rather read the whole table than look each range up.
    `delete from ${table} where ctid = any (array(
       select found.ctid from jsonb_to_recordset($1::jsonb) as gone (document text, first int, last int),
         lateral (select ctid from ${table} where document = gone.document and part between first and last offset 0) as found))`,
  );

type Owned<Row> = Row & Readonly<{ document: string }>;

export const insertParts = (schema: string, parts: readonly Owned<Part & Partial<StoredPart>>[]) =>
  withRows(
    parts.map(({ document, index, start, text, page, pageStarts }) => {
      return { document, part: index, start, page, page_starts: pageStarts, text, ...searchable(text) };
    }),
    `insert into ${schema}.parts select * from jsonb_populate_recordset(null::${schema}.parts, $1::jsonb)`,
  );

function vectorText(base64: string): string {
  const bytes = Buffer.from(base64, "base64");
  // Five places are finer than the models' int8 arithmetic, and than the half precision in which they are kept.
  const values = Array.from({ length: bytes.length / 4 }, (_, at) => Math.round(bytes.readFloatLE(4 * at) * 1e5) / 1e5);
  return pgvector.toSql(values);
}

export const insertWindows = (
  schema: string,
  parts: readonly Owned<Pick<StoredPart, "index" | "windows"> & Readonly<{ model: string }>>[],
) =>
  withRows(
    parts.flatMap(({ document, index: part, model, windows }) =>
      windows.map(({ span: [start], vector }) => ({ document, part, start, model, embedding: vectorText(vector) })),
    ),
    `with added as (
       insert into ${schema}.windows select * from jsonb_populate_recordset(null::${schema}.windows, $1::jsonb) returning *)
     insert into ${schema}.sketches select part, model, document, binary_quantize(embedding) from added`,
  );
