import type { Fault } from "./log-entry.ts";
import { type Symptom, tally } from "./symptom.ts";

const ANY = "*";
const WORDS_MAX = 40;
/** When this many lines differ in only one word, that word is treated as a value. Fewer may be distinct errors. */
const VARIANTS_MIN = 5;

const VALUES = [
  /(?<=\b(?:password|passwd|pwd|secret|token|key|authorization|cookie) ?[:=] ?|\bbearer )\S.*/gi,
  /"(?:[^"\\]|\\.)*"?|(?<!\w)'[^']*'?|`[^`]*`?|[“«][^”»]*.?|\{.*\}?/g,
];

/** Error codes and names, such as ECONNRESET and TypeError. They are never masked. */
const isCode = (word: string): boolean => /^(E[A-Z_]{2,40}|[A-Z]+(_[A-Z]+)+|[A-Za-z.]*(Error|Exception))$/.test(word);

const isPlain = (word: string): boolean =>
  word.length <= 30 && /^(\p{Ll}+([-_'’]\p{Ll}+|[A-Z][a-z]{2,})*|[A-Z]{2,5}|[A-Z][a-z]+([A-Z][a-z]{2,})+)$/u.test(word);

/**
 * Masks everything in a message except plain words: numbers, ids, addresses, paths, quoted or assigned values, and
 * names within a sentence. An allowlist is safer here than a denylist.
 */
export function templateOf({ message, stack }: Fault): string {
  const tokens = VALUES.reduce((text, value) => text.replace(value, ` ${ANY} `), message).match(/\S+/g) ?? [];
  const words: string[] = [];
  for (const [index, token] of tokens.entries()) {
    const word = token.replace(/=.*/, "").replace(/^[[(<]{1,3}|[\])>:;,.!?]{1,4}$/g, "");
    const opensClause = index === 0 || /[:.\]-]$/.test(tokens[index - 1] ?? "");
    const mayBeName = !token.endsWith(":") && /^\p{Lu}\p{Ll}/u.test(tokens[index + 1] ?? "");
    const isOpening = opensClause && !mayBeName && /^\p{Lu}[\p{Ll}'’]{1,20}$/u.test(word);
    const kept = isCode(word) || isPlain(word) || isOpening ? word : ANY;
    if (/[\p{L}\p{N}*]/u.test(token) && (kept !== ANY || words.at(-1) !== ANY)) words.push(kept);
  }
  // Different bugs often share a message, so include the function that threw.
  const thrower = /\n\s+at (?:async |new )?([A-Za-z_$.<>]{1,100}) ?\(/.exec(stack.slice(0, 4_000))?.[1];
  return [...words.slice(0, WORDS_MAX), ...(thrower ? [`(in:${thrower})`] : [])].join(" ") || ANY;
}

const isValue = (word: string): boolean => !isCode(word) && !word.startsWith("(in:");

/** A template with too few unmasked words would match almost anything. */
const isSpecific = (words: readonly string[]): boolean => words.filter((word) => word !== ANY).length >= 2;

const covers = (general: readonly string[], special: readonly string[]): boolean =>
  general.length === special.length &&
  special.every((word, at) => word === general[at] || (general[at] === ANY && isValue(word))) &&
  isSpecific(general);

/** Adds a template with one word masked wherever enough templates differ in only that word. */
function generalised(templates: readonly string[]): readonly string[] {
  const variants = new Map<string, number>();
  for (const words of templates.map((template) => template.split(" "))) {
    for (const [at, word] of words.entries()) {
      const general = words.with(at, ANY);
      if (isValue(word) && isSpecific(general))
        variants.set(general.join(" "), (variants.get(general.join(" ")) ?? 0) + 1);
    }
  }
  const found = [...variants].flatMap(([general, count]) => (count >= VARIANTS_MIN ? [general] : []));
  const all = [...new Set([...templates, ...found])];
  return all.length > templates.length ? generalised(all) : all;
}

const maskCount = (words: readonly string[]): number => words.filter((word) => word === ANY).length;

/** Merges an app's symptoms that are the same error. One that matches a `known` template takes that template. */
export function joinAlike(symptoms: readonly Symptom[], known: readonly string[]): readonly Symptom[] {
  const knownWords = known.map((template) => template.split(" "));
  const broadestFirst = generalised([...new Set([...known, ...symptoms.map(({ what }) => what)])])
    .map((template) => template.split(" "))
    .sort((a, b) => maskCount(b) - maskCount(a));
  const joined = new Map<string, Symptom>();
  for (const symptom of symptoms) {
    const words = symptom.what.split(" ");
    const general = broadestFirst.find((template) => covers(template, words)) ?? words;
    const same = known.includes(symptom.what) ? words : knownWords.find((template) => covers(general, template));
    tally(joined, { ...symptom, what: (same ?? general).join(" ") });
  }
  return [...joined.values()];
}
