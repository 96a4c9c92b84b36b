import type { Span } from "../document/labels.ts";
import { exampleError, type Language, type Template } from "./example-files.ts";
import type { EntityKind } from "./spans.ts";
import type { LabelSet, Taxonomy } from "./taxonomy.ts";
import { fold } from "./words.ts";

/**
 * A labelled person, organisation or address. Any of `classes` is a correct role or kind. An empty list leaves it open.
 */
export type LabelledEntity = Readonly<{ kind: EntityKind; classes: string[]; spans: Span[] }>;

/** A text in which every person, organisation and address is labelled. */
export type Example = Readonly<{ text: string; messageType: string | undefined; entities: readonly LabelledEntity[] }>;

type InventedPerson = Readonly<{ given: string; surname: string; female: boolean }>;

export interface FakeValues {
  random(): number;
  person(): InventedPerson;
  /** Invents a town, date, amount or similar. Returns undefined if no filler has this name. */
  filler(name: string): string | undefined;
}

const SLOT = /\{([^{}]+)\}/g;
const ENTITY_SLOT = /^(@?)([a-z][a-z+-]*)(\d*)(?::([^=]+))?(?:=(.+))?$/s;
const CHOICE = /\[([^[\]]*\|[^[\]]*)\]/;
const PHRASE_DEPTH_MAX = 12;

const TITLES: Record<Language, readonly [male: string[], female: string[]]> = {
  en: [
    ["Mr", "Mr", "Mr."],
    ["Ms", "Mrs", "Mrs.", "Miss"],
  ],
  de: [["Herr", "Herrn"], ["Frau"]],
  fr: [
    ["M.", "Monsieur"],
    ["Mme", "Madame"],
  ],
};

/** Fills a template's blanks, and notes where each label falls. */
export function renderExample(
  template: Template,
  phrases: ReadonlyMap<string, readonly string[]>,
  taxonomy: Taxonomy,
  fakeValues: FakeValues,
): Example {
  const { source, language, messageType } = template;
  const pick = (options: readonly string[]) => options[Math.floor(fakeValues.random() * options.length)] ?? "";
  const check = (set: LabelSet, name: string) => {
    if (!Object.hasOwn(taxonomy[set], name)) throw exampleError(source, `"${name}" is not among the pack's ${set}`);
  };

  const [subject = "", ...bodyLines] = template.body.split("\n");
  const party = (digit = ""): string => {
    const person = template.parties[Number(digit) - 1];
    if (!person) throw exampleError(source, `its first line names no person for {${digit}}`);
    return person;
  };
  /** `1.signature` is the phrase `ROLE.signature` for the first party's role, or else `signature`. */
  const alternativesOf = (name: string): readonly string[] => {
    const [, digit, plain = name] = /^(\d)\.(.+)/.exec(name) ?? [];
    const forRole = digit && phrases.get(`${language} ${party(digit).replace(/[\d+].*/, "")}.${plain}`);
    const alternatives = forRole || phrases.get(`${language} ${plain}`);
    if (!alternatives) throw exampleError(source, `there is no phrase "${plain}" in ${language}`);
    return alternatives;
  };

  /** Expands phrases, choices, parties and fillers, and leaves the entities for later. */
  const expand = (text: string, depth = 0): string => {
    if (depth > PHRASE_DEPTH_MAX) throw exampleError(source, "a phrase contains itself");
    let chosen = text;
    while (CHOICE.test(chosen)) chosen = chosen.replace(CHOICE, (_, options: string) => pick(options.split("|")));
    return chosen.replace(SLOT, (slot, inner: string) => {
      if (inner === "subject") return expand(subject, depth + 1);
      if (inner === "body") return expand(bodyLines.join("\n"), depth + 1);
      if (inner.startsWith(">")) return expand(pick(alternativesOf(inner.slice(1))), depth + 1);
      return /^\d(?::|$)/.test(inner) ? `{${party(inner[0])}${inner.slice(1)}}` : (fakeValues.filler(inner) ?? slot);
    });
  };

  const invented = new Map<string, string>();
  const persons = new Map<string, InventedPerson>();
  /** Returns the text before the label, such as a title, and the labelled text. */
  const fill = (kind: EntityKind, key: string, form: string | undefined): readonly [string, string] => {
    if (kind === "person") {
      const [first] = persons.values();
      const person = persons.get(key) ?? {
        ...fakeValues.person(),
        ...(form === "kin" && first && { surname: first.surname }),
      };
      persons.set(key, person);
      const written = personForm(person, form ?? "full", pick(TITLES[language][person.female ? 1 : 0]));
      if (!written) throw exampleError(source, `"${form}" is not a form of a name`);
      return written;
    }
    const text = invented.get(key) ?? expand(kind === "address" ? "{>address}" : `{>${form ?? "firm"}}`);
    invented.set(key, text);
    return ["", kind === "address" ? text.replaceAll(" / ", form === "block" ? "\n" : ", ") : text];
  };

  if (messageType) check("messageTypes", messageType);
  const entities = new Map<string, LabelledEntity>();
  const hasBlanks = template.frame !== undefined || /\{[^{}=]+\}/.test(template.body);
  const expanded = expand(template.frame ? `{>${template.frame}}` : template.body);
  let text = "";
  for (const [index, part] of (hasBlanks ? respaced(expanded, fakeValues) : expanded).split(SLOT).entries()) {
    const slot = index % 2 === 1 ? ENTITY_SLOT.exec(part) : null;
    if (!slot) {
      if (index % 2 === 1 && isMistypedMark(part, taxonomy)) {
        throw exampleError(source, `{${part}} is not a mark. Write its label in lower case, without spaces around it`);
      }
      text += index % 2 === 1 ? `{${part}}` : part;
      continue;
    }
    const [, at, names = "", number, form, literal] = slot;
    const kind = at ? "address" : names === "org" ? "organisation" : "person";
    const classes = kind === "organisation" || names === "person" ? [] : names.split("+");
    for (const name of classes) check(at ? "addressKinds" : "roles", name);
    const identity = literal && !number ? `=${literal}` : `${number} ${kind === "organisation" ? form : ""}`;
    const key = `${at}${names.split("+")[0]}${identity}`;
    const [lead, labelled] = literal ? ["", literal] : fill(kind, key, form);
    text += lead + labelled;
    const entity = entities.get(key) ?? { kind, classes: [], spans: [] };
    entities.set(key, entity);
    entity.classes.push(...classes.filter((name) => !entity.classes.includes(name)));
    if (labelled) entity.spans.push([text.length - labelled.length, text.length]);
  }
  const found = [...entities.values()].filter((entity) => entity.spans.length > 0);
  return { text: hasBlanks ? degraded(text, fakeValues) : text, messageType, entities: found };
}

/**
 * Other text in braces is plain text. A typo such as `{Doctor = Ann Lee}` would be too, and would teach the model that
 * she is not a person.
 */
function isMistypedMark(inner: string, { roles, addressKinds }: Taxonomy): boolean {
  const [, label = ""] = /^[\s@]*([a-z-]+)\d*\s*(?:[=:+]|$)/.exec(inner.toLowerCase()) ?? [];
  return ["org", "person", ...Object.keys(roles), ...Object.keys(addressKinds)].includes(label);
}

function personForm({ given, surname, female }: InventedPerson, form: string, title: string) {
  const full = `${given} ${surname}`;
  const forms: Record<string, readonly [lead: string, name: string]> = {
    full: ["", full],
    kin: ["", full],
    first: ["", given.split(" ")[0] ?? given],
    last: ["", surname],
    mr: [`${title} `, surname],
    titled: [`${title} `, full],
    initial: ["", `${given[0]}. ${surname}`],
    reversed: ["", `${surname}, ${given}`],
    listed: ["", `${surname.toUpperCase()}, ${given}`],
    caps: ["", `${given} ${surname.toUpperCase()}`],
    upper: ["", full.toUpperCase()],
    email: [`${fold(`${given[0]}.${surname}`).replace(/[^a-z.]/g, "")}@example.com`, ""],
  };
  const gendered = form.split("/");
  return gendered.length === 2 ? ([gendered[female ? 1 : 0] ?? "", ""] as const) : forms[form];
}

/** PDFs often lose their blank lines, and in Word files every line is a paragraph. */
function respaced(text: string, fakeValues: FakeValues): string {
  const roll = fakeValues.random();
  return roll < 0.3
    ? text.replace(/\n+/g, "\n")
    : text.replace(/\n{2,}|\n/g, (gap) => (roll < 0.4 || gap.length > 1 ? "\n\n" : gap));
}

const MISREADINGS: Record<string, string> = {
  l: "I",
  I: "l",
  O: "0",
  e: "c",
  ü: "u",
  ä: "a",
  é: "e",
  ",": ".",
  i: "l",
};

/** Wraps lines and misreads letters, as PDFs and scans do. No character moves, so the spans stay valid. */
function degraded(text: string, fakeValues: FakeValues): string {
  const width = 64 + Math.floor(fakeValues.random() * 36);
  const wrapped =
    fakeValues.random() < 0.4 ? text.replace(new RegExp(`(?=.{${width + 1}})(.{1,${width}}) `, "g"), "$1\n") : text;
  if (fakeValues.random() >= 0.12) return wrapped;
  return wrapped.replace(/./g, (letter) => (fakeValues.random() < 0.04 ? (MISREADINGS[letter] ?? letter) : letter));
}
