import { wordsOf } from "../../domain/documents/document/words.ts";
import { digitGrams } from "../../domain/documents/search/clues.ts";
import { compoundGrams } from "../../domain/documents/search/compounds.ts";
import { fnv } from "../../domain/kernel/fnv.ts";

// The word index stores hashes, which halves the cost of writing it. Two words may share a hash, so every match is
// checked against the words themselves.

/** Hashes terms into an `int[]` literal. */
export const hashedTerms = (terms: readonly string[]): string =>
  `{${[...new Set(terms.map((term) => fnv(term)))].join()}}`;

export const SEARCHABLE_COLUMNS = `words text collate "C" not null, terms int[] not null`;

/** The words are padded with a space at each end, so that any of them can be matched with its surrounding spaces. */
export function searchable(text: string): Readonly<{ words: string; terms: string }> {
  const found = wordsOf(text);
  const each = found.map(({ word }) => word);
  const words = each.join(" ");
  return { words: ` ${words} `, terms: hashedTerms([...each, ...digitGrams(words), ...compoundGrams(text, found)]) };
}

/** Every search reads the whole GIN pending list, so the list is kept small. */
export const indexOn = (column: string, pendingKibibytes = 64): string =>
  `using gin (${column}) with (gin_pending_list_limit = ${pendingKibibytes})`;
