import { foldedText } from "../../domain/documents/document/words.ts";
import { digitGrams } from "../../domain/documents/search/clues.ts";
import { fnv } from "../../domain/kernel/fnv.ts";

// The index of words holds their hashes, which makes it half as dear to write. Two words may share one, so whatever
// it finds is checked against the words themselves.

/** As an `int[]`. */
export const hashedTerms = (terms: readonly string[]): string =>
  `{${[...new Set(terms.map((term) => fnv(term)))].join()}}`;

export const SEARCHABLE_COLUMNS = `words text collate "C" not null, terms int[] not null`;

/** The words have a space at each end too, so that any of them can be sought with its spaces. */
export function searchable(text: string): Readonly<{ words: string; terms: string }> {
  const words = foldedText(text);
  return { words: ` ${words} `, terms: hashedTerms([...words.split(" "), ...digitGrams(words)]) };
}

/** Each search reads all entries that await sorting in, so few are let wait. */
export const indexOn = (column: string, waitingKibibytes = 64): string =>
  `using gin (${column}) with (gin_pending_list_limit = ${waitingKibibytes})`;
