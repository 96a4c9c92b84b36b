import { joined, type Span } from "../../../domain/documents/document/labels.ts";
import { wordsOf } from "../../../domain/documents/document/words.ts";
import { type Clue, spansSpelling } from "../../../domain/documents/search/clues.ts";
import { type Form, spansOfForms } from "../../../domain/documents/search/forms.ts";
import type { Match } from "../../../projections/documents/search.ts";

const SNIPPET_LENGTH = 240;
const LEAD_LENGTH = 60;

/**
 * `highlights` are the spans of the query's words in the snippet, in UTF-16 code units. They are sorted and do not
 * overlap.
 */
export type Snippet = Readonly<{ snippet: string; highlights: readonly Span[] }>;

/** The terms of a query, and their other forms. `decisive` is the clue, if any, that raised this part's rank. */
export type Sought = Readonly<{
  words: string;
  clues: readonly Clue[];
  forms: readonly Form[];
  decisive: Clue | undefined;
}>;

/** Moves the ends inwards to spaces, unless that would lose too much. */
function wholeWords(text: string, [start, end]: Span): string {
  let cut = text.slice(start, end);
  if (start > 0 && /\S/.test(text.charAt(start - 1))) cut = cut.replace(/^\S{1,30}\s/, "");
  if (/\S/.test(text.charAt(end))) cut = cut.replace(/\s\S{1,30}$/, "");
  return cut
    .replace(/\s+/g, " ")
    .replace(/\p{Surrogate}/gu, "")
    .trim();
}

function spansOf(spellings: readonly string[], text: string): readonly Span[] {
  const words = wordsOf(text);
  return spellings.flatMap((spelling) => spansSpelling(spelling, words));
}

/** A line of text that shows why a part matched, and where in the whole text that is. */
export function snippetOf(
  { text, start, nearest, hasWords, hasForms }: Match,
  { words, clues, forms, decisive }: Sought,
) {
  const phrase = words.replaceAll(" ", "");
  const each = hasWords || hasForms ? words.split(" ").sort((a, b) => b.length - a.length) : [];
  const telling = [...(decisive?.form ? [decisive.form] : []), ...(hasForms ? forms : [])];
  const [literal] =
    [
      ...spansOf([phrase, ...(decisive && !decisive.form ? [decisive.text] : [])], text),
      ...spansOfForms(telling, wordsOf(text)),
      ...spansOf(each, text),
    ][0] ?? [];
  const focus = literal ?? (nearest ?? start) - start;
  const from = literal === undefined ? focus : Math.max(0, literal - LEAD_LENGTH);
  const snippet = wholeWords(text, [from, from + SNIPPET_LENGTH]);
  const highlights = joined([
    ...spansOf([phrase, ...each, ...clues.map((clue) => clue.text)], snippet),
    ...spansOfForms(forms, wordsOf(snippet)),
  ]);
  return { snippet, highlights, offset: start + focus };
}
