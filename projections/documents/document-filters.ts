import { wordsOf } from "../../domain/documents/document/words.ts";
import { conditionOf } from "../../domain/documents/fields/conditions.ts";
import { type DocumentFilters, pathPattern } from "../../domain/documents/search/filters.ts";
import { respellings } from "../../domain/documents/search/spellings.ts";
import { type Bind, folded } from "../kernel/query-fields.ts";
import { endOf } from "../kernel/sql.ts";
import type { AccessPredicates } from "./access-filter.ts";
import { meeting } from "./fields.ts";

/** SQL for whether a folded word is part of the name of a person in a document. */
export const namesPerson = (document: string, word: string): string =>
  `exists (select from heddle.persons where persons.document = ${document} and ${word} = any (persons.words) offset 0)`;

/** SQL for a document's `DocumentDate`. */
export const dateOf = (document: string): string =>
  `(select jsonb_build_object('day', day, 'source', source) from heddle.dates where dates.document = ${document})`;

function labelled({ person, role, messageType }: DocumentFilters, bind: Bind): readonly string[] {
  const is = (label: string, value: string) => `${folded(label)} = ${folded(`${bind(value)}::text`)}`;
  // In scripts without spaces each character counts as a word, so the words are also matched joined together.
  const called = (name: string) => {
    const words = wordsOf(name);
    const hasEach = words.map(({ word, offset, end }) => {
      const spellings = [word, ...respellings(name.slice(offset, end))];
      return `words && string_to_array(${bind(spellings.join(" "))}, ' ')`;
    });
    return `(${hasEach.join(" and ")} or words @> array[${bind(words.map(({ word }) => word).join(""))}::text])`;
  };
  const ofPerson = [...(person ? [called(person)] : []), ...(role ? [is("role", role)] : [])];
  return [
    ...(ofPerson.length > 0 ? [`select document from heddle.persons where ${ofPerson.join(" and ")}`] : []),
    ...(messageType ? [`select document from heddle.labels where ${is("message_type", messageType)}`] : []),
  ];
}

function dated({ since, until }: DocumentFilters, bind: Bind): readonly string[] {
  if (!since && !until) return [];
  return [`select document from heddle.dates where day between ${bind(since ?? "")} and ${bind(endOf(until ?? ""))}`];
}

/** Normalising is slow, and leaves ASCII as it is. */
const normalized = (text: string): string =>
  `(case octet_length(${text}) when length(${text}) then ${text} else normalize(${text}) end)`;

/**
 * Attachments and their names are part of their parent's content, so they do not match through a parent that the caller
 * cannot read.
 */
function placed({ path }: DocumentFilters, bind: Bind, sees: AccessPredicates): readonly string[] {
  if (!path) return [];
  const pattern = bind(pathPattern(path));
  const byName = /[*?]/.test(path) && !path.includes("/");
  // Most files fail this test, which is several times cheaper than the pattern. ASCII is the same in any normal form.
  const start = bind(byName ? "" : (/^[\w /-]*/.exec(path.normalize())?.[0] ?? ""));
  return [
    `with recursive placed (document) as (
       select document from heddle.files where starts_with(file, ${start}) and ${normalized("file")} ~ ${pattern} and ${sees.file("files")}
       union select child from heddle.attachments where ${byName} and ${normalized("name")} ~ ${pattern} and ${sees.attachment("attachments")}
       union select child from heddle.attachments, placed where parent = placed.document and ${sees.attachment("attachments")})
     table placed`,
  ];
}

/** SQL for the documents that pass the filters, if any is given. */
export function passing(filters: DocumentFilters, bind: Bind, sees: AccessPredicates): string | undefined {
  const fields = (filters.field ?? []).flatMap((filter) => conditionOf(filter) ?? []).map((one) => meeting(one, bind));
  const sets = [...labelled(filters, bind), ...fields, ...dated(filters, bind), ...placed(filters, bind, sees)];
  return sets.length === 0 ? undefined : sets.map((set) => `(${set})`).join(" intersect ");
}
