import type { Applied, CorrectedLabels } from "../../domain/documents/annotation/corrected-labels.ts";
import { foldedText } from "../../domain/documents/document/words.ts";
import type { Condition } from "../../domain/documents/fields/conditions.ts";
import type { FieldType } from "../../domain/documents/fields/definition.ts";
import type { Lesson } from "../../domain/documents/fields/extract.ts";
import { keyOf } from "../../domain/documents/fields/field.ts";
import { respellings } from "../../domain/documents/search/spellings.ts";
import { idOf, partitionOf } from "../../domain/kernel/path.ts";
import type { Bind } from "../kernel/query-fields.ts";
import { bindings, endOf, json, opaque, type Sql, statement } from "../kernel/sql.ts";
import { type AccessFilter, predicatesOf } from "./access-filter.ts";

export const FIELD_TABLES = [
  `create table heddle.fields (document text collate "C", name text collate "C", type text not null,
     key text collate "C" not null, amount numeric, currency text, primary key (document, name))`,
  "create index on heddle.fields (name, key)",
  "create index on heddle.fields (name, amount) where amount is not null",
  `create table heddle.field_lessons (document text collate "C" not null, partition text collate "C" not null,
     id text collate "C" not null, at text collate "C" not null, lesson jsonb not null)`,
  "create index on heddle.field_lessons (document)",
  "create index on heddle.field_lessons (partition)",
];

/** The words of a name have a space on each side, so that whole words can be matched. */
const wordsKey = (name: string): string => ` ${foldedText(name)} `;

/** An index entry holds about 2,700 bytes. */
const KEY_LENGTH_MAX = 600;

export const fieldRows = (document: string, { fields }: CorrectedLabels) =>
  Object.entries(fields).map(([name, { type, value, currency }]) => {
    const key = type === "date" ? value : type === "name" ? wordsKey(value) : keyOf(value);
    const amount = type === "amount" ? value : undefined;
    return { document, name, type, key: key.slice(0, KEY_LENGTH_MAX).toWellFormed(), amount, currency };
  });

/** Only the last correction of each field teaches. */
export function lessonRows(document: string, corrections: readonly Applied[]) {
  const latest = new Map(corrections.flatMap((one) => (one.about === "field" ? [[one.name, one] as const] : [])));
  return [...latest.values()].flatMap(({ name: field, teaches, path, at }) =>
    teaches ? { document, partition: partitionOf(document), id: idOf(path), at, lesson: { field, ...teaches } } : [],
  );
}

const LESSONS_MAX = 500;

/** The most recent of the distinct lessons, each with the ids of the first two corrections that taught it. */
export const lessonsOf = (sql: Sql, partition: string) =>
  sql.query<{ id: string; lesson: Lesson }>(
    statement(
      `select array_to_string((array_agg(id order by at, id))[1:2], ' ') as id,
         lesson || jsonb_build_object('isConfirmed', count(*) > 1) as lesson
       from heddle.field_lessons as taught where partition = $1
       group by taught.lesson order by min(at) desc, 1 limit ${LESSONS_MAX}`,
      partition,
    ),
  );

/** SQL for the documents whose field meets a condition. */
export function meeting({ name, comparison, text, period, amount, currency }: Condition, bind: Bind): string {
  const tests: string[] = comparison ? [] : ["true"];
  if (text) {
    tests.push(`type in ('identifier', 'iban') and key = ${bind(keyOf(text))}`);
    for (const spelling of [text, ...respellings(text)])
      tests.push(`type = 'name' and strpos(key, ${bind(wordsKey(spelling))}) > 0`);
  }
  if (period && comparison === "=")
    tests.push(`type = 'date' and key between ${bind(period)} and ${bind(endOf(period))}`);
  else if (period) {
    const isFromEnd = comparison === ">" || comparison === "<=";
    tests.push(`type = 'date' and key ${comparison} ${bind(isFromEnd ? endOf(period) : period)}`);
  }
  if (amount) {
    tests.push(`amount ${comparison} ${bind(amount)}::numeric${currency ? ` and currency = ${bind(currency)}` : ""}`);
  }
  return `select document from heddle.fields where name = ${bind(name)} and (${tests.join(" or ")})`;
}

/** The type that a field has in the reader's documents below a prefix. One of `preferred` wins if it has several. */
export async function typeOfField(
  sql: Sql,
  accessFilter: AccessFilter,
  prefix: string,
  name: string,
  preferred: readonly FieldType[],
): Promise<FieldType | undefined> {
  const { bind, values } = bindings(name, prefix, endOf(prefix), json(preferred));
  const first = (
    condition: string,
  ) => `(select type from heddle.fields where name = $1 and document > $2 and document < $3
    and ${condition} and ${opaque([predicatesOf(accessFilter, bind).present("fields.document")])} limit 1)`;
  const text = `select coalesce(${first("$4::jsonb ? type")}, ${first("true")}) as type`;
  return (await sql.query<{ type: FieldType | null }>({ text, values }))[0]?.type ?? undefined;
}
