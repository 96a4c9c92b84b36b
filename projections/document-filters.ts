import { wordsOf } from "../domain/document/words.ts";
import { type DocumentFilters, pathPattern } from "../domain/search/filters.ts";
import { type Bind, folded } from "./query-fields.ts";
import type { Readable } from "./query-places.ts";
import { endOf } from "./sql.ts";

/** SQL for the words of a name, as `wordsOf` gives them. */
const wordsIn = (name: string): string => `regexp_split_to_array(
  replace(regexp_replace(lower(normalize(${name}, nfkd) collate pg_c_utf8), '[\\u0300-\\u036f]', '', 'g'), 'ß', 'ss'),
  '[^[:alnum:]]+') collate "C"`;

const somePerson = (conditions: readonly string[]): string =>
  `exists (select from jsonb_array_elements(labels.labels->'persons') as person where ${conditions.join(" and ")})`;

const isCalled = (words: string): string => `${wordsIn("person->>'name'")} @> ${words}`;

/** SQL for whether a folded word is part of the name of a person in a document. */
export const namesPerson = (document: string, word: string): string =>
  `exists (select from heddle.labels where labels.document = ${document} and ${somePerson([isCalled(`array[${word}]`)])})`;

/** SQL for a document's `DocumentDate`. */
export const dateOf = (document: string): string => `coalesce(
  (select jsonb_build_object('day', day, 'source', 'document') from heddle.dates where dates.document = ${document}),
  (select jsonb_build_object('day', left(dated.created_at, 10), 'source', 'ingestion')
   from heddle.nodes as dated where dated.path = ${document}))`;

function labelled({ person, role, messageType }: DocumentFilters, bind: Bind): readonly string[] {
  const is = (label: string, value: string) => `${folded(label)} = ${folded(`${bind(value)}::text`)}`;
  // Scripts without spaces are a word for each character, which are sought in a row.
  const called = (name: string) => {
    const words = wordsOf(name).map(({ word }) => word);
    const inRow = `${wordsIn("person->>'name'")} @> array[${bind(words.join(""))}::text]`;
    return `(${isCalled(`string_to_array(${bind(words.join(" "))}, ' ')`)} or ${inRow})`;
  };
  const ofPerson = [...(person ? [called(person)] : []), ...(role ? [is("person->>'role'", role)] : [])];
  return [
    ...(ofPerson.length > 0 ? [somePerson(ofPerson)] : []),
    ...(messageType ? [is("labels.labels#>>'{messageType,name}'", messageType)] : []),
  ].map((condition) => `select document from heddle.labels where ${condition}`);
}

function dated({ since, until }: DocumentFilters, bind: Bind): readonly string[] {
  if (!since && !until) return [];
  return [
    `select path from heddle.nodes left join heddle.dates on document = path
     where ${folded("node_type")} = 'document'
       and coalesce(day, left(created_at, 10)) between ${bind(since ?? "")} and ${bind(endOf(until ?? ""))}`,
  ];
}

/** What a holder contains, and under which names, is its content: one that the caller cannot read leads nowhere. */
function placed({ path }: DocumentFilters, bind: Bind, readable: Readable): readonly string[] {
  if (!path) return [];
  const pattern = bind(pathPattern(path));
  const byName = /[*?]/.test(path) && !path.includes("/");
  return [
    `with recursive placed (document) as (
       select document from heddle.files where normalize(file) ~ ${pattern}
       union select child from heddle.attachments where ${byName} and normalize(name) ~ ${pattern} and ${readable("parent")}
       union select child from heddle.attachments, placed where parent = placed.document and ${readable("parent")})
     table placed`,
  ];
}

/** SQL for the documents that pass the filters, if any is given. */
export function passing(filters: DocumentFilters, bind: Bind, readable: Readable): string | undefined {
  const sets = [...labelled(filters, bind), ...dated(filters, bind), ...placed(filters, bind, readable)];
  return sets.length === 0 ? undefined : sets.map((set) => `(${set})`).join(" intersect ");
}
