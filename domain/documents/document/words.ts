/** Scripts without spaces are indexed a character at a time, so that a word in them is a phrase. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}])+/gu;

const WORD_LENGTH_MAX = 100;

/** Unicode does not split these letters into a plain letter and an accent. */
const PLAIN: Readonly<Record<string, string>> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };

const fold = (word: string): string =>
  /^\w+$/.test(word)
    ? word.toLowerCase()
    : word
        .normalize("NFKD")
        .replace(/[\p{M}\s]/gu, "")
        .toLowerCase()
        .replace(/[ßæœøłđı]/g, (letter) => PLAIN[letter] ?? letter);

export type Word = Readonly<{ word: string; offset: number; end: number }>;

/** The words of a text as search compares them: without case or accents, the same in every database locale. */
export const wordsOf = (text: string): readonly Word[] =>
  Array.from(text.matchAll(WORD), (match) => ({
    word: fold(match[0].slice(0, WORD_LENGTH_MAX)),
    offset: match.index,
    end: match.index + match[0].length,
  })).filter(({ word }) => word !== "");

/** A text's words without case or accents, joined by single spaces, as search compares them. */
export const foldedText = (text: string): string =>
  wordsOf(text)
    .map(({ word }) => word)
    .join(" ");

/** Escapes text for use in a regular expression. */
export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
