import { fullest, type Labels, type Person, type Span } from "../document/labels.ts";
import { append } from "../labelling/merging.ts";
import { AFTER_KIN, anyOf, FEMALE, MALE, MIX_UP, SURNAME_FIRST } from "./cues.ts";
import { type Fact, factsIn, leadOf } from "./facts.ts";
import { type Name, parseName, spelling } from "./name.ts";
import { type Named, Owners } from "./owners.ts";

/** What tells persons apart. Two who differ in any of these, other than the surname, are never joined. */
export type Identity = Name &
  Readonly<{
    birthday?: string | undefined;
    sex?: "female" | "male" | undefined;
    generation?: "junior" | "senior" | undefined;
  }>;

/** All that one document says about who a person is. */
export type Profile = Readonly<{ identity: Identity; facts: readonly Fact[] }>;

/** One person in one document. `offset` is where the surname first stands, which a new model is unlikely to change. */
export type Mention = Profile & Pick<Person, "name" | "role" | "spans"> & Readonly<{ offset: number }>;

const FACTS_MAX = 20;
const TITLES = /(?:(?<!\p{L})(?:\p{Lu}\p{L}{0,11}\.?|med\.|and|und|et|&)\s+){1,4}$/u;
const JUNIOR = anyOf("jn?r junior jun\\. fils");
const SENIOR = anyOf("sn?r senior sen\\. père");
const FRENCH = anyOf("le les est vous nous pour du une votre");

/** The only value that is given, if there is just one. */
function sole<Value>(values: readonly (Value | undefined)[]): Value | undefined {
  const given = new Set(values.filter((value) => value !== undefined));
  return given.size === 1 ? [...given][0] : undefined;
}

/** In French, "M. Roux" is Monsieur Roux. Elsewhere it may be Maria. */
const withMonsieur = (words: string, isFrench: boolean): string =>
  isFrench ? words.replace(/(?<![\p{L}.-])M\.? /u, "Monsieur ") : words;

/** Puts a comma after a surname that comes first because a form asked for that. */
function inKnownOrder(text: string, { name, spans }: Person): string {
  const [start = 0] = fullest(spans) ?? [];
  return SURNAME_FIRST.test(leadOf(text, start)) ? name.replace(/^([^ ,]+) (?=[^ ]+$)/, "$1, ") : name;
}

function sexOf(text: string, spans: readonly Span[], isFrench: boolean): Identity["sex"] {
  const sexAt = ([start, end]: Span) => {
    const [titles = ""] = TITLES.exec(text.slice(Math.max(0, start - 40), start)) ?? [];
    const words = withMonsieur(titles + text.slice(start, end), isFrench);
    const [before, after] = [text.slice(Math.max(0, start - 40), start), text.slice(end, end + 20)];
    const fits = ({ title, noun, born }: typeof FEMALE) => title.test(words) || noun.test(before) || born.test(after);
    return sole([fits(FEMALE) ? "female" : undefined, fits(MALE) ? "male" : undefined] as const);
  };
  // A bare "Mr Doe" may have been labelled as one with Jane Doe, so the whole name counts first.
  return sexAt(fullest(spans) ?? [0, 0]) ?? sole(spans.map(sexAt));
}

function generationsOf(text: string, spans: readonly Span[]): readonly Identity["generation"][] {
  return spans.map(([start, end]) => {
    // "Ann Lee, Senior Engineer" is no generation.
    const [suffix = ""] = /^,? \(?\p{L}{2,6}(?:\.|(?! ?\p{L})|(?= \p{Ll}))/u.exec(text.slice(end, end + 12)) ?? [];
    const words = text.slice(start, end).replace(/^\S+/, "") + suffix.replace(/^, (?:fils|père)/, "");
    return JUNIOR.test(words) ? "junior" : SENIOR.test(words) ? "senior" : undefined;
  });
}

/** "My wife Ann" has the surname of the first person whom the document names in full. */
function withFamilyNames<Each extends Named>(text: string, persons: readonly Each[]): readonly Each[] {
  const [head] = persons.filter(({ name }) => name.given.length > 0);
  return persons.map((person) => {
    const { name, spans } = person;
    const isRelative = name.given.length === 0 && spans.some(([start]) => AFTER_KIN.test(leadOf(text, start)));
    return head && isRelative ? { ...person, name: { given: [name.surname], surname: head.name.surname } } : person;
  });
}

function offsetOf(text: string, { name, spans: [[start, end] = [0, 0]] }: Named): number {
  const words = [...text.slice(start, end).matchAll(/[\p{L}\p{M}'’]+/gu)];
  return start + (words.find(([word]) => name.surname.split("-")[0] === spelling(word))?.index ?? 0);
}

/** A document's persons, each with the evidence that the text gives about them. */
export function mentionsIn(text: string, labels: Labels): readonly Mention[] {
  const isFrench = text.slice(0, 2_000).split(FRENCH).length > 2;
  const named = labels.persons.flatMap((label) => {
    const name = parseName(withMonsieur(inKnownOrder(text, label), isFrench));
    return name ? [{ label, name, spans: label.spans }] : [];
  });
  if (named.length === 0) return [];
  const persons = withFamilyNames(text, named);
  const tellsOfMixUp = MIX_UP.test(text);
  const found = factsIn(text, labels);
  const owners = new Owners(text, persons, found);
  const owned = new Map<Named, Fact[]>();
  for (const { span, ...fact } of found.filter(({ keys }) => keys.length > 0)) {
    for (const owner of owners.of({ ...fact, span })) append(owned, owner, fact);
  }
  return persons.map((person) => {
    const { label, name, spans } = person;
    const facts = [...new Map(owned.get(person)?.map((fact) => [`${fact.kind} ${fact.keys}`, fact])).values()];
    const birthdays = facts.flatMap(({ kind, keys }) => (kind === "birthday" ? keys : []));
    const generations = generationsOf(text, spans);
    // Namesakes in one document get one label. Their facts cannot be told apart, and would join both.
    const isSeveral =
      birthdays.length > 1 ||
      (tellsOfMixUp && spans.length > 1) ||
      facts.filter(({ kind }) => kind === "email").length > 1 ||
      (generations.includes("junior") && generations.includes("senior"));
    return {
      name: label.name,
      role: label.role,
      spans,
      offset: offsetOf(text, person),
      identity: {
        ...name,
        birthday: sole(birthdays),
        sex: sexOf(text, spans, isFrench),
        generation: sole(generations),
      },
      facts: isSeveral ? [] : facts.slice(0, FACTS_MAX),
    };
  });
}
