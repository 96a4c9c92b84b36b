import type { ReadContent } from "../../domain/documents/document/content.ts";
import { typedContent } from "../../domain/documents/document/content.ts";
import { document } from "../../domain/documents/document/document.ts";
import { stemOf } from "../../domain/documents/document/references.ts";
import type { Document, DocumentEvent } from "../../domain/documents/document/state.ts";
import { placeName } from "../../domain/kernel/access/places.ts";
import { idOf, namespaceOf } from "../../domain/kernel/path.ts";
import { changesTo, type NodeChange, type Projection } from "../kernel/projection.ts";
import { withRows } from "../kernel/sql.ts";
import { indexOn, SEARCHABLE_COLUMNS, searchable } from "./terms.ts";

type Change = NodeChange<Document, DocumentEvent>;

/**
 * The final state in this batch of each link between the document and a file. A null stamp means that it was unlinked.
 */
function linksIn({ path, events }: Change) {
  const stamps = new Map<string, string | null>();
  for (const { event } of events) {
    if (event.type === "DocumentLinked" && "file" in event.source) stamps.set(event.source.file, event.source.stamp);
    if (event.type === "DocumentUnlinked") stamps.set(event.file, null);
  }
  return Array.from(stamps, ([file, stamp]) => ({
    collection: namespaceOf(path),
    file,
    document: path,
    stamp,
    stem: stemOf(file),
    ...searchable(idOf(file)),
  }));
}

export const happened = ({ events }: Change, type: DocumentEvent["type"]): boolean =>
  events.some(({ event }) => event.type === type);

async function childrenIn(change: Change, readContent: ReadContent) {
  const text = change.body?.content.text;
  if (!text || text.children === 0 || !happened(change, "DocumentExtracted")) return [];
  const content = await readContent(change.path, "text", text.content);
  return (content?.children ?? []).map(({ name, sha256 }, place) => ({
    parent: change.path,
    place,
    name,
    segment: placeName(name),
    stem: stemOf(name),
    ...searchable(idOf(name)),
    child: `${namespaceOf(change.path)}/${sha256}`,
  }));
}

async function citationsIn(change: Change, readContent: ReadContent) {
  const content = change.body?.content.references?.content;
  const ids =
    content && happened(change, "DocumentReferencesFound") ? await readContent(change.path, "references", content) : [];
  return (ids ?? []).map((id, place) => ({ document: change.path, place, collection: namespaceOf(change.path), id }));
}

/** Removes the rows of the documents that had an event of one of these types. */
export const dropRows = (
  changes: readonly Change[],
  table: string,
  column: string,
  ...types: readonly DocumentEvent["type"][]
) =>
  withRows(
    changes.flatMap((change) => (types.some((type) => happened(change, type)) ? [change.path] : [])),
    `delete from ${table} where ${column} = any (array(select json_array_elements_text($1::json)))`,
  );

export const insertRows = (table: string, rows: readonly object[]) =>
  withRows(rows, `insert into ${table} select * from jsonb_populate_recordset(null::${table}, $1::jsonb)`);

/** Where each document was found, and what it contains and cites. Its state is in the nodes table. */
export const documents: Projection = {
  tables: [
    "create index on heddle.nodes (right(path, 64)) where node_type = 'Document'",
    `create table heddle.files (
      collection text collate "C", file text collate "C", document text collate "C", stamp text not null,
      stem text collate "C" not null, ${SEARCHABLE_COLUMNS})`,
    // An index entry holds about 2,700 bytes, and a file's path may be longer.
    "create index on heddle.files (collection, left(file, 400))",
    "create index on heddle.files (document)",
    "create index on heddle.files (stem)",
    `create index on heddle.files ${indexOn("terms")}`,
    `create table heddle.attachments (
      parent text collate "C", place int, name text not null, segment text collate "C" not null, child text collate "C" not null,
      stem text collate "C" not null, ${SEARCHABLE_COLUMNS},
      primary key (parent, place))`,
    "create index on heddle.attachments (child)",
    "create index on heddle.attachments (stem)",
    `create index on heddle.attachments ${indexOn("terms")}`,
    `create table heddle.citations (
      document text collate "C", place int, collection text collate "C" not null, id text collate "C" not null,
      primary key (document, place))`,
    "create index on heddle.citations (collection, id)",
  ],

  async project(all, readStored) {
    const readContent = typedContent(readStored);
    const changes = changesTo(document, all);
    const links = changes.flatMap(linksIn);
    const children = await Promise.all(changes.map((change) => childrenIn(change, readContent)));
    const citations = await Promise.all(changes.map((change) => citationsIn(change, readContent)));
    return [
      ...withRows(
        links,
        `delete from heddle.files using jsonb_populate_recordset(null::heddle.files, $1::jsonb) as changed
         where files.collection = changed.collection and left(files.file, 400) = left(changed.file, 400)
           and files.file = changed.file and files.document = changed.document`,
      ),
      ...insertRows(
        "heddle.files",
        links.filter(({ stamp }) => stamp !== null),
      ),
      ...dropRows(changes, "heddle.attachments", "parent", "DocumentErased"),
      ...insertRows("heddle.attachments", children.flat()),
      ...dropRows(changes, "heddle.citations", "document", "DocumentReferencesFound", "DocumentErased"),
      ...insertRows("heddle.citations", citations.flat()),
    ];
  },
};
