import type { Span } from "../../domain/document/labels.ts";
import { wordsOf } from "../../domain/document/words.ts";
import type { Match } from "../../projections/search.ts";

const SNIPPET_LENGTH = 240;
const LEAD_LENGTH = 60;

/** Where the query's words stand in a row in the text, or else where the longest of them does. */
function literalOffset(text: string, queryWords: readonly string[]): number | undefined {
  const words = wordsOf(text);
  const longest = queryWords.reduce((a, b) => (b.length > a.length ? b : a), "");
  const inRow = words.find((_, at) => queryWords.every((word, index) => words[at + index]?.word === word));
  return (inRow ?? words.find(({ word }) => word === longest))?.offset;
}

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

/** A line of text that shows why a part matched, and where in the document that is. */
export function snippetOf(match: Match, queryWords: string): Readonly<{ snippet: string; offset: number }> {
  const { partText, partStart, hasWords, window } = match;
  const literal = hasWords ? literalOffset(partText, queryWords.split(" ")) : undefined;
  const focus = literal ?? window[0] - partStart;
  const start = literal === undefined ? focus : Math.max(0, literal - LEAD_LENGTH);
  return { snippet: wholeWords(partText, [start, start + SNIPPET_LENGTH]), offset: partStart + focus };
}
