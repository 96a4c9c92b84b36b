import { isObject, memberOf } from "../json.ts";
import type { MeshNode } from "../node/node.ts";
import {
  type Filter,
  isAnything,
  isContent,
  isNumeric,
  type Phrase,
  type Query,
  SEARCHED_FIELDS,
  SORTED_LENGTH_MAX,
  type Sort,
  type Test,
} from "./query.ts";

// Evaluates query terms in memory, on content that a schema has rewritten. It must agree with
// projections/kernel/query-fields.ts, and a spec checks that it does.

const isAscii = (text: string): boolean => /^[ -~]*$/.test(text);

/** PostgreSQL converts the case of each character separately, and always to one character. */
function inCase(text: string, to: "toLowerCase" | "toUpperCase"): string {
  if (isAscii(text)) return text[to]();
  const mapped = (character: string) => (character[to]().length === character.length ? character[to]() : character);
  return Array.from(to === "toLowerCase" ? text.replaceAll("İ", "i") : text, mapped).join("");
}

const lowered = (text: string): string => inCase(text, "toLowerCase");
const folded = (text: string): string => lowered(text.normalize());

/** Compares by code points. JavaScript's own comparison uses UTF-16 code units. */
function compareText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** A transform may return a value that is not JSON. It is compared in its serialised form. */
function asSent(value: unknown): unknown {
  if (typeof value === "bigint") return Number(value);
  return isObject(value) && typeof value.toJSON === "function" ? value.toJSON() : value;
}

const IN_FULL = new Intl.NumberFormat("en-US", { useGrouping: false, maximumSignificantDigits: 21 });

function textOf(value: unknown): string | undefined {
  if (typeof value === "number") return `${value}`.includes("e") ? IN_FULL.format(value) : `${value}`;
  return typeof value === "string" || typeof value === "boolean" ? `${value}` : undefined;
}

const spread = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value.map(asSent) : [value]);

function follow(content: unknown, keys: readonly string[]): readonly unknown[] {
  const step = (values: readonly unknown[], key: string) =>
    values
      .flatMap(spread)
      .map((value) => (isObject(value) ? asSent(memberOf(value, key)) : undefined))
      .filter((value) => value !== undefined);
  return keys.reduce(step, [content]);
}

/** If keys differ only in case, the last in code point order wins. */
function allLowered(given: unknown): unknown {
  const value = asSent(given);
  if (Array.isArray(value)) return value.map(allLowered);
  if (!isObject(value)) return typeof value === "string" ? lowered(value) : value;
  const keys = Object.keys(value).sort(compareText);
  return Object.fromEntries(keys.map((key) => [lowered(key), allLowered(value[key])]));
}

/** Matches the keys exactly if that finds a value, and otherwise ignores case. */
function valuesAt(content: unknown, keys: readonly string[], last: typeof spread): readonly unknown[] {
  const exact = follow(content, keys).flatMap(last);
  return exact.length > 0 ? exact : follow(allLowered(content), keys.map(lowered)).flatMap(last);
}

const isFilled = (value: unknown): boolean =>
  typeof value === "object" ? Object.values(value ?? {}).some((member) => member !== undefined) : value !== "";

const HOLDS = {
  "=": (order: number) => order === 0,
  "<": (order: number) => order < 0,
  "<=": (order: number) => order <= 0,
  ">": (order: number) => order > 0,
  ">=": (order: number) => order >= 0,
};

function passes(value: unknown, test: Exclude<Test, { is: "empty" }>): boolean {
  if (isAnything(test)) return isFilled(value);
  const own = textOf(value);
  if (own === undefined) return false;
  const [text, wanted] = [folded(own), folded(test.value)];
  if (test.is === "prefix") return text.startsWith(wanted);
  if (test.is === "suffix") return text.endsWith(wanted);
  if (test.is === "infix") return text.includes(wanted);
  if (typeof value !== "number") return HOLDS[test.is](compareText(text, wanted));
  return isNumeric(test.value) && HOLDS[test.is](value - Number(test.value));
}

function passesFilter({ content }: MeshNode, { field, anyOf, negated }: Filter): boolean {
  if (!isContent(field)) return true;
  const values = valuesAt(content, field, spread);
  const holds = (test: Test) =>
    test.is === "empty" ? !values.some(isFilled) : values.some((value) => passes(value, test));
  return anyOf.some(holds) !== negated;
}

function mentions(given: unknown, phrase: string): boolean {
  const value = asSent(given);
  if (typeof value === "object") return Object.values(value ?? {}).some((member) => mentions(member, phrase));
  const text = typeof value === "boolean" ? undefined : textOf(value);
  return text !== undefined && folded(text).includes(phrase);
}

const passesPhrase = (node: MeshNode, { text, negated }: Phrase): boolean =>
  mentions([...SEARCHED_FIELDS.map((field) => node[field]), node.content], folded(text)) !== negated;

/** Evaluates only the terms on content. The database has already applied the others. */
export const contentMatches = (node: MeshNode, { filters, phrases }: Query): boolean =>
  filters.every((filter) => passesFilter(node, filter)) && phrases.every((phrase) => passesPhrase(node, phrase));

function keysFor(node: MeshNode, { field, through }: Sort): readonly string[] {
  let value = isContent(field) ? valuesAt(node.content, field, (one) => [one])[0] : node[field];
  if (through === "length") {
    const text = textOf(value);
    value = Array.isArray(value) ? value.length : text === undefined ? undefined : [...text].length;
  }
  let text = textOf(value);
  if (text && (through === "lower" || through === "upper")) {
    text = inCase(text, through === "lower" ? "toLowerCase" : "toUpperCase");
  }
  if (typeof value === "number") return ["0", text ?? "0", text ?? ""];
  return [text === undefined ? "2" : "1", "0", [...(text ?? "")].slice(0, SORTED_LENGTH_MAX).join("")];
}

/** Returns three keys for each sort: a rank (number, text or absent), the number and the text. */
export const sortKeysOf = (node: MeshNode, { sorts }: Query): readonly string[] =>
  sorts.flatMap((sort) => keysFor(node, sort));

type Comparison = (a: string, b: string) => number;

const compareNumbers: Comparison = (a, b) => Number(a) - Number(b);

const directed = (compare: Comparison, descending: boolean): Comparison =>
  descending ? (a, b) => compare(b, a) : compare;

/** Compares the keys of two matches: those of the sorts, then the time of a `source:`, and then the path. */
export function orderOf({ sorts, source }: Query): (a: readonly string[], b: readonly string[]) => number {
  const comparisons = [
    ...sorts.flatMap(({ descending }) => [
      compareNumbers,
      directed(compareNumbers, descending),
      directed(compareText, descending),
    ]),
    ...(source ? [directed(compareText, true)] : []),
    compareText,
  ];
  return (a, b) => {
    for (const [index, compare] of comparisons.entries()) {
      const order = compare(a[index] ?? "", b[index] ?? "");
      if (order !== 0) return order;
    }
    return 0;
  };
}
