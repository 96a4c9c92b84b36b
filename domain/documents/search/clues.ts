import type { Span } from "../document/labels.ts";
import { type Word, wordsOf } from "../document/words.ts";
import type { Form } from "./forms.ts";

/**
 * A term of a query that a text may contain exactly. A `code` is a run of digits and letters, such as an account
 * number, without its spaces and hyphens. `emphasis` is the word's share of the query's capitalised words, from 0 to 1.
 * A clue with a `form` stands in for a word of the query.
 */
export type Clue = Readonly<{ kind: "word" | "code"; text: string; emphasis: number; form?: Form }>;

/** `isName` if the word is part of the name of a person in that document. */
export type Posting = Readonly<{ clue: number; document: string; part: number; isName: boolean }>;

/**
 * The bonus that a part gets for the clues that it contains, and the clue that contributes most. `looseBonus` is the
 * share of the bonus that comes from other forms of the query's words.
 */
export type Boost = Readonly<{ document: string; part: number; bonus: number; looseBonus: number; clue: Clue }>;

const WORDS_MAX = 16;
const CODES_MAX = 24;
/** An IBAN has up to 34 characters, in nine groups. */
const CODE_LENGTH_MAX = 40;
const CODE_WORDS_MAX = 12;
const GRAM_DIGITS = 3;

const hasDigit = (text: string): boolean => /\d/.test(text);

/**
 * Index terms for the digits of a text, ignoring what lies between them. A text has all the terms of each code that it
 * contains.
 */
export function digitGrams(text: string): readonly string[] {
  const digits = text.replace(/\D+/g, "");
  const starts = Array.from({ length: digits.length - GRAM_DIGITS + 1 }, (_, at) => at);
  return [...new Set(starts.map((at) => `#${digits.slice(at, at + GRAM_DIGITS)}`))];
}

/**
 * It is unknown where a code starts and ends among its neighbours, so each possible reading is a clue. The longest come
 * first.
 */
function codesIn(query: string, words: readonly Word[]): readonly string[] {
  const mayBelong = (at: number) => {
    const { word = "", offset = 0, end = 0 } = words[at] ?? {};
    const isHyphenated = /[-/]/.test(query.charAt(offset - 1) + query.charAt(end));
    const isBetweenDigits = hasDigit(words[at - 1]?.word ?? "") && hasDigit(words[at + 1]?.word ?? "");
    const isUpperCase = !/\p{Ll}/u.test(query.slice(offset, end));
    return word !== "" && (hasDigit(word) || isHyphenated || (word.length <= 4 && (isUpperCase || isBetweenDigits)));
  };
  const codes = new Set<string>();
  for (const first of words.keys()) {
    let code = "";
    for (let last = first; last < first + CODE_WORDS_MAX && mayBelong(last); last++) {
      code += words[last]?.word;
      if (code.length >= 5 && code.length <= CODE_LENGTH_MAX && digitGrams(code).length > 0) codes.add(code);
    }
  }
  // Readings that match a space-separated piece of the query are the likeliest, so they sort first and survive the
  // limit.
  const typed = new Set(query.split(/\s+/).map((piece) => piece.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase()));
  return [...codes]
    .sort((a, b) => Number(typed.has(b)) - Number(typed.has(a)) || b.length - a.length)
    .slice(0, CODES_MAX);
}

export function cluesIn(query: string): readonly Clue[] {
  const words = wordsOf(query);
  const capitalised = words.filter(({ offset, word }) => /\p{Lu}/u.test(query.charAt(offset)) && word.length > 1);
  // A capital on the first word says little, and so does each of the many capitals in a German sentence.
  const emphasised = new Set(capitalised.filter(({ offset }) => offset > 0).map(({ word }) => word));
  const telling = new Set([...capitalised, ...words.filter(({ word }) => word.length >= 4)].map(({ word }) => word));
  return [
    ...codesIn(query, words).map((text): Clue => ({ kind: "code", text, emphasis: 1 })),
    ...[...telling]
      .slice(0, WORDS_MAX)
      .map((text): Clue => ({ kind: "word", text, emphasis: emphasised.has(text) ? 1 / emphasised.size : 0 })),
  ];
}

export const cluesOfForms = (forms: readonly Form[], exact: readonly Clue[]): readonly Clue[] =>
  forms.map((form) => {
    const emphasis = exact.find(({ text }) => text === form.word)?.emphasis ?? 0;
    return { kind: "word", text: form.text, emphasis, form };
  });

const wordOf = ({ form, text }: Clue): string => form?.word ?? text;
const closenessOf = ({ form }: Clue): number => form?.closeness ?? 1;

/** Whether `other` is the clue itself, or a form of the same word that is at least as close. */
const covers = (other: Clue, clue: Clue): boolean =>
  other.kind === clue.kind && wordOf(other) === wordOf(clue) && closenessOf(other) >= closenessOf(clue);

/** The bonus for a clue that only one document contains, on the scale of cosine similarity. */
const WEIGHTS = { code: 1.5, name: 0.35, emphasis: 0.45, word: 0.03 };
/** In a smaller collection, many ordinary words occur in only one document. */
const DOCUMENTS_FOR_RARITY = 5_000;

function weightOf({ kind, text, emphasis }: Clue, places: readonly Posting[], isName: boolean, documents: number) {
  if (kind === "code" || (text.length >= 5 && hasDigit(text) && /\D/.test(text))) return WEIGHTS.code;
  const rarity = Math.min(1, Math.log1p(documents) / Math.log1p(DOCUMENTS_FOR_RARITY)) ** 3;
  if (!isName) return WEIGHTS.word + WEIGHTS.emphasis * emphasis * rarity;
  // "brown" may be a colour. But a word that a large collection uses only as a name counts as one even in lower case.
  const isOnlyName = places.every((place) => place.isName);
  return WEIGHTS.name + WEIGHTS.emphasis * Math.max(emphasis, isOnlyName ? rarity : 0);
}

/**
 * Vectors do not capture numbers or surnames, so exact matches of these outweigh meaning, and rarer ones count more.
 * Other words only break near ties: a paraphrase shares few words with its document, and rank fusion would rank it too
 * low. `common` has the indexes of the clues that are too common to have postings.
 */
export function boostsFor(
  clues: readonly Clue[],
  postings: readonly Posting[],
  common: ReadonlySet<number>,
  documents: number,
): readonly Boost[] {
  const seen = clues
    .map((clue, index) => ({ clue, places: postings.filter((posting) => posting.clue === index) }))
    .filter(({ places }) => places.length > 0);
  const codes = seen.flatMap(({ clue }) => (clue.kind === "code" ? [clue] : []));
  // Once a whole number has been found, its pieces say nothing more.
  const isPiece = (clue: Clue) => codes.some((code) => code !== clue && code.text.includes(clue.text));
  const gains = seen.flatMap(({ clue, places }) => {
    // A rare form of a common word is no rare clue, and must not count for more than the word itself.
    if (isPiece(clue) || (clue.form && clues.some((other, at) => common.has(at) && covers(other, clue)))) return [];
    const holding = seen.flatMap((other) => (covers(other.clue, clue) ? other.places : []));
    const share = closenessOf(clue) / Math.sqrt(new Set(holding.map(({ document }) => document)).size);
    // The labels miss some mentions, so a word that most of its parts use as a name counts as one in all of them.
    const isMostlyName = 2 * places.filter(({ isName }) => isName).length > places.length;
    return places.map(({ document, part, isName }) => {
      const bonus = share * weightOf(clue, places, isName || isMostlyName, documents);
      return { document, part, clue, bonus, looseBonus: clue.form ? bonus : 0 };
    });
  });
  const boosts = new Map<string, Boost>();
  const counted = new Set<string>();
  for (const gain of gains.sort((a, b) => b.bonus - a.bonus)) {
    const key = `${gain.document} ${gain.part}`;
    const { bonus = 0, looseBonus = 0, clue = gain.clue } = boosts.get(key) ?? {};
    // A part that has a word in several forms gets the bonus of the best.
    const wordKey = `${key} ${wordOf(gain.clue)}`;
    if (gain.clue.form && counted.has(wordKey)) continue;
    counted.add(wordKey);
    boosts.set(key, { ...gain, clue, bonus: bonus + gain.bonus, looseBonus: looseBonus + gain.looseBonus });
  }
  return [...boosts.values()];
}

/** The spans of consecutive whole words that spell `spelling`, which is folded and has no spaces. */
export function spansSpelling(spelling: string, words: readonly Word[]): readonly Span[] {
  return words.flatMap(({ offset }, first): Span[] => {
    let read = "";
    for (
      let next = first, word = words[next];
      word && spelling.startsWith(word.word, read.length);
      word = words[++next]
    ) {
      read += word.word;
      if (read === spelling) return [[offset, word.end]];
    }
    return [];
  });
}
