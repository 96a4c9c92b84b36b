import type { StoredPart } from "../../domain/documents/document/content.ts";
import { meanWeightOf, sketchOf } from "../../domain/documents/search/sketch.ts";
import { byteaArray, intArray, realArray, textArray, vectorArray } from "../kernel/arrays.ts";
import { type Sql, type Statement, statement, withRows } from "../kernel/sql.ts";
import { deleteParts, dropParts, type PartRange } from "./part-tables.ts";
import { type Scope, within } from "./search-scope.ts";

/** A page is about 200 kB. A host reads the whole page again after each change to it. */
export const WINDOWS_PER_PAGE = 2_048;

/**
 * Hosts scan the sketches in memory, and the database scores only the nearest parts by their vectors. A row of
 * `sketches` holds the sketches of one batch, and its `place` is the number of windows before it. Rows are grouped into
 * pages by `place`, and a page gets a new `version` whenever it changes.
 */
export const vectorTables = (schema: string): readonly string[] => [
  `create table if not exists ${schema}.windows (
    document text collate "C" not null, part int not null, start int not null, mean_weight real not null,
    model text collate "C" not null, embedding halfvec storage main not null)`,
  `create index if not exists windows_part on ${schema}.windows (document, part)`,
  `create table if not exists ${schema}.sketches (
    place int primary key, windows int not null, part int not null, model text collate "C" not null,
    document text collate "C" not null, bits bytea storage external not null)`,
  `create index if not exists sketches_part on ${schema}.sketches (document, part)`,
  `create table if not exists ${schema}.sketch_pages (page int primary key, version uuid not null)`,
];

const changingSketches = (schema: string, change: string): string => `
  with changed as (${change} returning place / ${WINDOWS_PER_PAGE} as page)
  insert into ${schema}.sketch_pages select page, gen_random_uuid() from changed group by page
  on conflict (page) do update set version = excluded.version`;

/** Each range must cover whole batches. */
export const dropVectors = (schema: string, ranges: readonly PartRange[]): readonly Statement[] => [
  ...dropParts(`${schema}.windows`, ranges),
  ...withRows(ranges, changingSketches(schema, deleteParts(`${schema}.sketches`))),
];

/** Parts that were embedded together, and are replaced together. */
export type VectorBatch = Readonly<{
  document: string;
  model: string;
  parts: readonly Pick<StoredPart, "index" | "windows">[];
}>;

/** The bytes are copied, since a small buffer need not be aligned. */
const vectorOf = (base64: string) => new Float32Array(new Uint8Array(Buffer.from(base64, "base64")).buffer);

function decoded({ document, model, parts }: VectorBatch) {
  const embedded = parts
    .filter(({ windows }) => windows.length > 0)
    .map(({ index, windows }) => {
      const vectors = windows.map(({ vector }) => vectorOf(vector));
      return { index, vectors, meanWeight: meanWeightOf(vectors), starts: windows.map(({ span: [start] }) => start) };
    });
  const windows = embedded.flatMap(({ index, vectors, meanWeight, starts }) =>
    vectors.map((vector, at) => ({ document, model, index, meanWeight, vector, start: starts[at] ?? 0 })),
  );
  return { document, model, embedded, windows };
}

export function insertVectors(schema: string, all: readonly VectorBatch[]): readonly Statement[] {
  const batches = all.map(decoded).filter(({ windows }) => windows.length > 0);
  if (batches.length === 0) return [];
  const windows = batches.flatMap((batch) => batch.windows);
  const next = `coalesce((select place + windows from ${schema}.sketches order by place desc limit 1), 0)`;
  return [
    statement(
      `insert into ${schema}.windows select unnest($1::text[]), unnest($2::int[]), unnest($3::int[]), unnest($4::real[]),
         unnest($5::text[]), unnest($6::vector[])::halfvec`,
      textArray(windows.map(({ document }) => document)),
      intArray(windows.map(({ index }) => index)),
      intArray(windows.map(({ start }) => start)),
      realArray(windows.map(({ meanWeight }) => meanWeight)),
      textArray(windows.map(({ model }) => model)),
      vectorArray(windows.map(({ vector }) => vector)),
    ),
    statement(
      changingSketches(
        schema,
        `insert into ${schema}.sketches
         select ${next} + sum(windows) over (order by ordinality) - windows, windows, part, model, document, bits
         from unnest($1::int[], $2::int[], $3::text[], $4::text[], $5::bytea[])
           with ordinality as added (windows, part, model, document, bits)`,
      ),
      intArray(batches.map(({ windows }) => windows.length)),
      intArray(batches.map(({ embedded }) => embedded[0]?.index ?? 0)),
      textArray(batches.map(({ model }) => model)),
      textArray(batches.map(({ document }) => document)),
      byteaArray(batches.map(({ embedded }) => sketchOf(embedded))),
    ),
  ];
}

/** `places` is null if all of the page's sketches are in the scope. */
export type PageInScope = Readonly<{ page: number; version: string; places: readonly number[] | null }>;

export async function sketchPagesIn(sql: Sql, scope: Scope): Promise<readonly PageInScope[]> {
  const { schema } = scope;
  const { values, passed, admits, admitsAll } = within(scope);
  const pages = admitsAll
    ? `select page, version, null as places from ${schema}.sketch_pages`
    : `select * from ${schema}.sketch_pages join (
         select place / ${WINDOWS_PER_PAGE} as page, array_agg(place) as places from ${schema}.sketches
         where ${admits("sketches.document")} group by 1) as admitted using (page)`;
  const text = `with ${passed} select array_to_json(array(select to_json(pages) from (${pages}) as pages)) as pages`;
  return (await sql.query<{ pages: readonly PageInScope[] }>({ text, values }))[0]?.pages ?? [];
}

type SketchRow = readonly [place: number, document: string, model: string, bytes: number];

/** `bits` is the bits of all the rows, concatenated in their order and encoded in base64. */
export async function readSketchPage(sql: Sql, schema: string, page: number) {
  const [found] = await sql.query<{ rows: readonly SketchRow[] | null; bits: string | null }>(
    statement(
      `select json_agg(json_build_array(place, document, model, length(bits))) as rows,
         encode(string_agg(bits, ''), 'base64') as bits
       from ${schema}.sketches where place >= $1::int and place < $1::int + ${WINDOWS_PER_PAGE}`,
      `${page * WINDOWS_PER_PAGE}`,
    ),
  );
  return { rows: found?.rows ?? [], bits: found?.bits ?? "" };
}
