import { hash } from "node:crypto";
import { storageBinding } from "../domain/binding/binding.ts";
import type { ReadContent } from "../domain/document/content.ts";
import { ownDayOf } from "../domain/document/dates.ts";
import { document } from "../domain/document/document.ts";
import type { Document, DocumentEvent } from "../domain/document/state.ts";
import { partitionOf } from "../domain/path.ts";
import { dropRows } from "./documents.ts";
import { dropParts, insertParts, insertWindows, PART_TABLES, partTables } from "./part-tables.ts";
import { changesTo, type NodeChange, type Projection } from "./projection.ts";
import { type Statement, statement, withRows } from "./sql.ts";

/** A partition may be called anything, so its name never enters SQL. */
export const schemaOf = (partition: string): string => `heddle_${hash("sha256", partition, "hex").slice(0, 32)}`;

const contentTables = (partition: string): readonly Statement[] => [
  statement("insert into heddle.content_partitions values ($1) on conflict do nothing", partition),
  ...partTables(schemaOf(partition)).map((text) => statement(text)),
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
      return parts?.map((part) => ({ ...part, document: path, model: batch?.model ?? "" })) ?? [];
    }),
  );
}

async function store(partition: string, changes: readonly Change[], readContent: ReadContent) {
  const schema = schemaOf(partition);
  const batches = (await Promise.all(changes.map((change) => batchesIn(change, readContent)))).flat();
  const replaced = batches.flatMap((batch) =>
    batch.slice(0, 1).map(({ document, index }) => ({ document, first: index, last: index + batch.length - 1 })),
  );
  const added = batches.flat();
  const dates = added.flatMap(({ document, index, text }) => {
    const day = index === 0 && ownDayOf(text);
    return day ? [{ document, day }] : [];
  });
  return [
    ...PART_TABLES.flatMap((name) => [
      ...dropRows(changes, `${schema}.${name}`, "document", "DocumentErased"),
      ...dropParts(`${schema}.${name}`, replaced),
    ]),
    ...insertParts(schema, added),
    ...insertWindows(schema, added),
    ...dropRows(changes, "heddle.dates", "document", "DocumentErased"),
    ...withRows(
      dates,
      "insert into heddle.dates select * from jsonb_populate_recordset(null::heddle.dates, $1::jsonb) on conflict do nothing",
    ),
  ];
}

/** The searchable parts of documents, with their vectors, in the schema of the partition that owns them. */
export const parts: Projection = {
  tables: [
    `create table heddle.content_partitions (partition text collate "C" primary key)`,
    `create table heddle.dates (document text collate "C" primary key, day text collate "C" not null)`,
  ],

  async project(changes, readContent) {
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
