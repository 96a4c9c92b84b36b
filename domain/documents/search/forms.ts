import type { Span } from "../document/labels.ts";
import { type Word, wordsOf } from "../document/words.ts";
import { compoundPattern, PIECE_LENGTH_MIN } from "./compounds.ts";
import { respellings, soundAlikes, typos } from "./spellings.ts";

/**
 * Another form in which a text may hold `word` of the query: spelt as `text`, or with `text` as a piece of a compound.
 * `closeness` is what it is worth, as a share of the word itself.
 */
export type Form = Readonly<{
  kind: "respelt" | "misspelt" | "piece";
  word: string;
  text: string;
  closeness: number;
}>;

/** A word of the query that may be matched in other forms. `spellings` starts with the word itself. */
export type LooseWord = Readonly<{
  word: string;
  spellings: readonly string[];
  isCapitalised: boolean;
  isUpperCase: boolean;
}>;

const CLOSENESS = { respelt: 0.95, piece: 0.8, soundAlike: 0.7, typo: 0.55, shortPiece: 0.5 };

/** A query of up to this many words is a list of keywords. In a sentence, only capitalised words are matched loosely. */
const KEYWORDS_MAX = 4;
const LOOSE_WORDS_MAX = 6;
const NAME_LENGTH_MAX = 24;
/** A shorter word is too often one slip away from another: "water" from "Walter", or "contract" from "contact". */
const TYPO_LENGTH_MIN = { capitalised: 5, lowerCase: 6, unlabelled: 8 };
const SOUND_LENGTH_MIN = 4;
const SHORT_PIECE_LENGTH_MAX = 5;

export const isKeywords = (query: string): boolean => wordsOf(query).length <= KEYWORDS_MAX;

/** The words that may be matched in other forms. Numbers, ids, addresses of mail and the letters in them never are. */
export function looseWordsIn(query: string): readonly LooseWord[] {
  const takesAnyCase = isKeywords(query);
  const words = query
    .split(/\s+/)
    .filter((piece) => !/[\p{N}@]/u.test(piece))
    .flatMap((piece) => wordsOf(piece).map(({ word, offset, end }) => ({ word, written: piece.slice(offset, end) })))
    .flatMap(({ word, written }): LooseWord[] => {
      const [isCapitalised, isUpperCase] = [/^\p{Lu}/u.test(written), !/\p{Ll}/u.test(written)];
      const isOfCode = isUpperCase && /\p{N}/u.test(query);
      if (isOfCode || !/^[a-z]{3,}$/.test(word) || !(isCapitalised || takesAnyCase)) return [];
      return [{ word, spellings: [word, ...respellings(written)], isCapitalised, isUpperCase }];
    });
  return [...new Map(words.map((one) => [one.word, one])).values()]
    .sort((a, b) => b.word.length - a.word.length)
    .slice(0, LOOSE_WORDS_MAX);
}

/** The forms that need no knowledge of the documents: other spellings of umlauts, and pieces of compounds. */
export const regularForms = ({ word, spellings }: LooseWord): readonly Form[] => [
  ...spellings.slice(1).map((text): Form => ({ kind: "respelt", word, text, closeness: CLOSENESS.respelt })),
  ...spellings
    .filter((text) => text.length >= PIECE_LENGTH_MIN)
    .map((text): Form => {
      const closeness = text.length > SHORT_PIECE_LENGTH_MAX ? CLOSENESS.piece : CLOSENESS.shortPiece;
      return { kind: "piece", word, text, closeness };
    }),
];

/** What the word may be a misspelling of, if that is a name. Most of these are no words at all. */
export function nearNames({ word, spellings, isCapitalised }: LooseWord): readonly Form[] {
  if (word.length < SOUND_LENGTH_MIN || word.length > NAME_LENGTH_MAX) return [];
  const mayHaveTypo = word.length >= TYPO_LENGTH_MIN[isCapitalised ? "capitalised" : "lowerCase"];
  const closenessOf = new Map<string, number>();
  const add = (texts: readonly string[], closeness: number) => {
    for (const text of texts) closenessOf.set(text, closeness);
  };
  if (mayHaveTypo) add([...soundAlikes(word, 2), ...spellings.slice(0, 2).flatMap(typos)], CLOSENESS.typo);
  add(soundAlikes(word, 1), CLOSENESS.soundAlike);
  for (const text of spellings) closenessOf.delete(text);
  return Array.from(closenessOf, ([text, closeness]) => ({ kind: "misspelt", word, text, closeness }));
}

/** What a long word may be a misspelling of, name or not. A word in capitals may be a reference. */
export const nearWords = (loose: LooseWord): readonly Form[] =>
  loose.isUpperCase || loose.word.length < TYPO_LENGTH_MIN.unlabelled
    ? []
    : nearNames(loose).filter(({ text }) => text.length >= TYPO_LENGTH_MIN.unlabelled);

/** The spans of the words that are one of these forms. */
export function spansOfForms(forms: readonly Form[], words: readonly Word[]): readonly Span[] {
  return forms.flatMap(({ kind, text }) => {
    const pattern = new RegExp(kind === "piece" ? compoundPattern(text) : ` ${text} `);
    return words.filter(({ word }) => pattern.test(` ${word} `)).map(({ offset, end }): Span => [offset, end]);
  });
}
