import { hash } from "node:crypto";
import { storageBinding } from "../../domain/documents/binding/binding.ts";
import type { ReadContent } from "../../domain/documents/document/content.ts";
import { typedContent } from "../../domain/documents/document/content.ts";
import { ownDayOf } from "../../domain/documents/document/dates.ts";
import { document } from "../../domain/documents/document/document.ts";
import type { Part } from "../../domain/documents/document/parts.ts";
import type { Document, DocumentEvent } from "../../domain/documents/document/state.ts";
import { partitionOf } from "../../domain/kernel/path.ts";
import { changesTo, type NodeChange, type Projection } from "../kernel/projection.ts";
import { type Statement, statement, withRows } from "../kernel/sql.ts";
import { happened } from "./documents.ts";
import { dropParts, insertParts, partTables } from "./part-tables.ts";
import { dropVectors, insertVectors, vectorTables } from "./vectors.ts";

/** The schema's name is a hash, because a partition's name is arbitrary text and must not appear in SQL. */
export const schemaOf = (partition: string): string => `heddle_${hash("sha256", partition, "hex").slice(0, 32)}`;

const contentTables = (partition: string): readonly Statement[] => [
  statement("insert into heddle.content_partitions values ($1) on conflict do nothing", partition),
  ...[partTables, vectorTables].flatMap((tables) => tables(schemaOf(partition))).map((text) => statement(text)),
];

type Change = NodeChange<Document, DocumentEvent>;

/** The batches that these events committed, as they stand after the last of them. */
async function batchesIn({ path, body, events }: Change, readContent: ReadContent) {
  const numbers = events.flatMap(({ event }) =>
    event.type === "DocumentBatchIndexed" || event.type === "DocumentIndexed" ? [event.batch] : [],
  );
  return Promise.all(
    Array.from(new Set(numbers), async (number) => {
      const batch = body?.content.batches?.[number];
      const parts = batch && (await readContent(path, "parts", batch.content));
      return { document: path, model: batch?.model ?? "", parts: parts ?? [] };
    }),
  );
}

const PART_MAX = 2 ** 31 - 1;

/** A document's date is the day of its first ingest, unless its first part states a date. Erasure resets it. */
function datesIn(changes: readonly Change[], added: readonly (Part & Readonly<{ document: string }>)[]) {
  const ofIngestion = changes
    .filter((change) => happened(change, "DocumentClaimed") || happened(change, "DocumentErased"))
    .map(({ path, authorship }) => ({ document: path, day: authorship.createdAt.slice(0, 10), source: "ingestion" }));
  const own = added.flatMap(({ document, index, text }) => {
    const day = index === 0 && ownDayOf(text);
    return day ? [{ document, day, source: "document" }] : [];
  });
  return withRows(
    [...new Map([...ofIngestion, ...own].map((row) => [row.document, row])).values()],
    `insert into heddle.dates select * from jsonb_populate_recordset(null::heddle.dates, $1::jsonb)
     on conflict (document) do update set day = excluded.day, source = excluded.source`,
  );
}

async function store(partition: string, changes: readonly Change[], readContent: ReadContent) {
  const schema = schemaOf(partition);
  const batches = (await Promise.all(changes.map((change) => batchesIn(change, readContent)))).flat();
  const gone = [
    ...changes.flatMap((change) =>
      happened(change, "DocumentErased") ? [{ document: change.path, first: 0, last: PART_MAX }] : [],
    ),
    ...batches.flatMap(({ document, parts }) =>
      parts.slice(0, 1).map(({ index }) => ({ document, first: index, last: index + parts.length - 1 })),
    ),
  ];
  const added = batches.flatMap(({ document, parts }) => parts.map((part) => ({ ...part, document })));
  return [
    ...dropParts(`${schema}.parts`, gone),
    ...dropVectors(schema, gone),
    ...insertParts(schema, added),
    ...insertVectors(schema, batches),
    ...datesIn(changes, added),
  ];
}

/** The searchable parts of documents, with their vectors, in the schema of the partition that owns them. */
export const parts: Projection = {
  tables: [
    `create table heddle.content_partitions (partition text collate "C" primary key)`,
    `create table heddle.dates (document text collate "C" primary key, day text collate "C" not null, source text not null)`,
    "create index on heddle.dates (day)",
  ],

  async project(changes, readStored) {
    const readContent = typedContent(readStored);
    const created = changesTo(storageBinding, changes).flatMap(({ events }) =>
      events.flatMap(({ event }) => (event.type === "ContentTableCreated" ? contentTables(event.partition) : [])),
    );
    const changed = changesTo(document, changes);
    const stored = Array.from(new Set(changed.map(({ path }) => partitionOf(path))), (partition) =>
      store(
        partition,
        changed.filter(({ path }) => partitionOf(path) === partition),
        readContent,
      ),
    );
    return [...created, ...(await Promise.all(stored)).flat()];
  },
};
