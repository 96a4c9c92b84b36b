import { hash } from "node:crypto";
import pgvector from "pgvector";
import { storageBinding } from "../domain/binding/binding.ts";
import type { ReadContent } from "../domain/document/content.ts";
import { type Document, type DocumentEvent, document } from "../domain/document/document.ts";
import { partSpans } from "../domain/document/parts.ts";
import { foldedText } from "../domain/document/words.ts";
import { partitionOf } from "../domain/path.ts";
import { dropRows, happened, insertRows } from "./documents.ts";
import { changesTo, type NodeChange, type Projection } from "./projection.ts";
import { type Statement, statement } from "./sql.ts";

/** A partition may be called anything, so its name never enters SQL. */
export const schemaOf = (partition: string): string => `heddle_${hash("sha256", partition, "hex").slice(0, 32)}`;

function contentTables(partition: string): readonly Statement[] {
  const schema = schemaOf(partition);
  return [
    statement("insert into heddle.content_partitions values ($1) on conflict do nothing", partition),
    statement(`create schema if not exists ${schema}`),
    statement(`create table if not exists ${schema}.parts (
      document text collate "C", part int, start int not null, text text not null, words text not null,
      primary key (document, part))`),
    statement(`create index if not exists parts_words on ${schema}.parts using gin (string_to_array(words, ' '))`),
    statement(`create table if not exists ${schema}.windows (
      document text collate "C" not null, part int not null, start int not null, stop int not null,
      model text collate "C" not null, embedding vector not null)`),
    statement(`alter table ${schema}.windows alter embedding set storage main`),
    statement(`create index if not exists windows_part on ${schema}.windows (document, part)`),
    statement(
      `create table if not exists ${schema}.pages (document text collate "C" primary key, starts jsonb not null)`,
    ),
  ];
}

function vectorText(base64: string): string {
  const bytes = Buffer.from(base64, "base64");
  // Six places are finer than the models' int8 arithmetic, and a third as long as a full float.
  const values = Array.from({ length: bytes.length / 4 }, (_, at) => Math.round(bytes.readFloatLE(4 * at) * 1e6) / 1e6);
  return pgvector.toSql(values);
}

type Change = NodeChange<Document, DocumentEvent>;

async function indexed({ path, body }: Change, readContent: ReadContent) {
  const { text, parts, vectors } = body?.content ?? {};
  if (!text || !parts || !vectors) return [];
  const content = await readContent(path, "text", text.content);
  const windows = await readContent(path, "vectors", vectors.content);
  if (!content || !windows) return [];
  return [
    {
      document: path,
      starts: content.pageStarts,
      parts: partSpans(content.text, parts).map(([start, end], part) => {
        const slice = content.text.slice(start, end);
        return { document: path, part, start, text: slice, words: foldedText(slice) };
      }),
      windows: windows.map(({ part, span: [start, stop], vector }) => {
        return { document: path, part, start, stop, model: vectors.model, embedding: vectorText(vector) };
      }),
    },
  ];
}

/** Keeps a statement to a few megabytes, however long a document is. */
const ROWS_PER_STATEMENT = 1_000;

const inSlices = (rows: readonly object[]) =>
  Array.from({ length: Math.ceil(rows.length / ROWS_PER_STATEMENT) }, (_, index) =>
    rows.slice(index * ROWS_PER_STATEMENT, (index + 1) * ROWS_PER_STATEMENT),
  );

async function store(partition: string, changes: readonly Change[], readContent: ReadContent) {
  const finished = changes.filter((change) => happened(change, "DocumentIndexed"));
  const documents = (await Promise.all(finished.map((change) => indexed(change, readContent)))).flat();
  const rows = {
    parts: documents.flatMap(({ parts }) => parts),
    windows: documents.flatMap(({ windows }) => windows),
    pages: documents.map(({ document, starts }) => ({ document, starts })),
  };
  return Object.entries(rows).flatMap(([name, added]) => {
    const table = `${schemaOf(partition)}.${name}`;
    return [
      ...dropRows(changes, table, "document", "DocumentIndexed", "DocumentErased"),
      ...inSlices(added).flatMap((slice) => insertRows(table, slice)),
    ];
  });
}

/** The searchable parts of documents, with their vectors, in the schema of the partition that owns them. */
export const parts: Projection = {
  tables: [`create table heddle.content_partitions (partition text collate "C" primary key)`],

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
