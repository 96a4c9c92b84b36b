import { readLabels } from "../../domain/documents/annotation/corrected-labels.ts";
import { type UncertainLabel, uncertainLabelsIn } from "../../domain/documents/annotation/uncertain-labels.ts";
import { typedContent } from "../../domain/documents/document/content.ts";
import { document } from "../../domain/documents/document/document.ts";
import type { Labels } from "../../domain/documents/document/labels.ts";
import { foldedText } from "../../domain/documents/document/words.ts";
import type { Window } from "../kernel/page.ts";
import { changesTo, type Projection } from "../kernel/projection.ts";
import { folded } from "../kernel/query-fields.ts";
import { bindings, endOf, type Sql } from "../kernel/sql.ts";
import { predicatesOf } from "./access-filter.ts";
import { type Locations, locationsOf, type Reader } from "./document-queries.ts";
import { dropRows, happened, insertRows } from "./documents.ts";
import { FIELD_TABLES, fieldRows, lessonRows } from "./fields.ts";
import { indexOn } from "./terms.ts";

export const CHANGES = [
  "DocumentLabelled",
  "DocumentAnnotated",
  "DocumentAnnotationWithdrawn",
  "DocumentErased",
] as const;

const NAME_WORD = /[\p{L}\p{N}\p{M}]{1,100}/gu;

/** The folded words of a name. In a script without spaces, adjacent characters count as one word. */
const wordsOfName = (name: string): readonly string[] =>
  (name.match(NAME_WORD) ?? []).map((word) => foldedText(word).replaceAll(" ", ""));

/** The words that a search may find in spite of a misspelling. */
function nameRows(document: string, { persons, organisations, addresses }: Labels) {
  const names = [...[...persons, ...organisations].map(({ name }) => name), ...addresses.map(({ text }) => text)];
  return [...new Set(names.flatMap(wordsOfName))]
    .filter((word) => /^[a-z]{3,}$/.test(word))
    .map((word) => ({ word, document }));
}

/** Sorts the most useful first, and serves as the cursor of a page. */
const rankOf = (document: string, { usefulness }: UncertainLabel, place: number): string =>
  `${(1 - usefulness).toFixed(3)} ${place} ${document}`;

/** Each document's labels and fields with its corrections applied, and those of which the model is unsure. */
export const labels: Projection = {
  tables: [
    `create table heddle.labels (document text collate "C" primary key, message_type text, labels jsonb not null)`,
    `create index on heddle.labels (${folded("message_type")})`,
    `create table heddle.persons (document text collate "C" not null, role text not null, words text[] collate "C" not null)`,
    "create index on heddle.persons (document)",
    `create index on heddle.persons ${indexOn("words")}`,
    `create table heddle.names (word text collate "C", document text collate "C", primary key (word, document))`,
    "create index on heddle.names (document)",
    `create table heddle.uncertain_labels (rank text collate "C" primary key, document text collate "C" not null, label jsonb not null)`,
    "create index on heddle.uncertain_labels (document)",
    ...FIELD_TABLES,
  ],

  async project(all, readStored) {
    const readContent = typedContent(readStored);
    const changes = changesTo(document, all).filter((change) => CHANGES.some((type) => happened(change, type)));
    const read = changes.map(async ({ path, body }) => {
      const found = body && (await readLabels(path, body.content, readContent));
      return found ? [{ document: path, ...found }] : [];
    });
    const labelled = (await Promise.all(read)).flat();
    const rows = labelled.map(({ document, labels }) => ({ document, message_type: labels.messageType?.name, labels }));
    const fields = labelled.flatMap(({ document, labels }) => fieldRows(document, labels));
    const lessons = labelled.flatMap(({ document, corrections }) => lessonRows(document, corrections));
    const uncertain = rows.flatMap(({ document, labels }) =>
      uncertainLabelsIn(labels).map((label, place) => ({ rank: rankOf(document, label, place), document, label })),
    );
    const persons = rows.flatMap(({ document, labels }) =>
      labels.persons.map(({ name, role }) => ({ document, role, words: wordsOfName(name) })),
    );
    return [
      ...dropRows(changes, "heddle.persons", "document", ...CHANGES),
      ...insertRows("heddle.persons", persons),
      ...dropRows(changes, "heddle.names", "document", ...CHANGES),
      ...insertRows(
        "heddle.names",
        rows.flatMap(({ document, labels }) => nameRows(document, labels)),
      ),
      ...dropRows(changes, "heddle.labels", "document", ...CHANGES),
      ...insertRows("heddle.labels", rows),
      ...dropRows(changes, "heddle.uncertain_labels", "document", ...CHANGES),
      ...insertRows("heddle.uncertain_labels", uncertain),
      ...dropRows(changes, "heddle.fields", "document", ...CHANGES),
      ...insertRows("heddle.fields", fields),
      ...dropRows(changes, "heddle.field_lessons", "document", ...CHANGES),
      ...insertRows("heddle.field_lessons", lessons),
    ];
  },
};

/** The uncertain labels of present documents whose paths start with the prefix. `path` is the rank. */
export function listUncertainLabels(
  sql: Sql,
  { accessFilter, isRecorded }: Reader,
  prefix: string,
  { after, limit }: Window,
) {
  const { bind, values } = bindings(after, prefix, endOf(prefix), `${limit}`);
  const sees = predicatesOf(accessFilter, bind);
  const text = `select rank as path, document, label, ${locationsOf("uncertain_labels.document", sees, isRecorded)} from heddle.uncertain_labels
    where rank > $1 and document > $2 and document < $3 and ${sees.present("uncertain_labels.document")} order by rank limit $4::int`;
  return sql.query<Locations & { path: string; document: string; label: UncertainLabel }>({ text, values });
}
