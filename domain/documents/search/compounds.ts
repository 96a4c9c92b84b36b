import type { Word } from "../document/words.ts";

/** The shortest part of a compound that can be found, and the length of the index terms that find it. */
export const PIECE_LENGTH_MIN = 4;

/** German capitalises its nouns. A short word in lower case, such as "different", is seldom a compound. */
const COMPOUND_LENGTH_MIN = { capitalised: 7, lowerCase: 11 };

const gramAt = (word: string, at: number): string => `~${word.slice(at, at + PIECE_LENGTH_MIN)}`;

const gramStarts = (word: string): readonly number[] =>
  Array.from({ length: word.length - PIECE_LENGTH_MIN + 1 }, (_, at) => at);

/** Index terms for the words of a text that may be compounds. A word with a digit is an id, and has none. */
export const compoundGrams = (text: string, words: readonly Word[]): readonly string[] =>
  words.flatMap(({ word, offset }) => {
    if (word.length < COMPOUND_LENGTH_MIN.capitalised || !/^[a-z]+$/.test(word)) return [];
    const isCompound = word.length >= COMPOUND_LENGTH_MIN.lowerCase || /\p{Lu}/u.test(text.charAt(offset));
    return isCompound ? gramStarts(word).map((at) => gramAt(word, at)) : [];
  });

/** A text has all these terms if one of its compounds contains the piece. Overlapping ones would only add cost. */
export const pieceGrams = (piece: string): readonly string[] =>
  gramStarts(piece)
    .filter((at, _, { length }) => at % (PIECE_LENGTH_MIN - 1) === 0 || at === length - 1)
    .map((at) => gramAt(piece, at));

/**
 * A regular expression, for both JavaScript and SQL, that matches a longer word containing the piece, in folded words
 * with a space on each side. The shortest pieces occur inside words by chance, so they must start or end the word.
 */
export const compoundPattern = (piece: string): string =>
  piece.length > PIECE_LENGTH_MIN
    ? `( ${piece}[a-z]|[a-z]{3}${piece})[a-z]* `
    : `( ${piece}[a-z]{3,}|[a-z]{3}${piece}(e|e?[nrs])?) `;
