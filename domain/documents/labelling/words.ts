/** What lies between a word and the one before it. A `wrap` is a line break that only the page's width caused. */
export type Gap = "none" | "space" | "wrap" | "column" | "line" | "paragraph";

export type Word = Readonly<{ text: string; start: number; end: number; gap: Gap }>;

const WEB_ADDRESS = /[\p{L}\d][\p{L}\d._+-]{0,63}@[\p{L}\d.-]{1,80}\p{L}|(?:https?:\/\/|www\.)[^\s<>]{1,300}/u;
const NUMBER = /\d{1,20}(?:[.,:/]\d{1,20}){1,4}/u;
const PLAIN_WORD = /[\p{L}\p{M}\d]{1,40}(?:[-\u00ad][\p{L}\p{M}\d]{1,40}){0,4}/u;
const WORD = new RegExp(`${WEB_ADDRESS.source}|${NUMBER.source}|${PLAIN_WORD.source}|([^\\s\\p{C}])\\1*`, "gu");

const WRAPPED_LINE_LENGTH_MIN = 52;
const FIELD_OR_ITEM = /^(?:\p{Lu}[^\n:.,]{0,28}:\s|[-*•>]|\d{1,2}[.)] )/u;

export function splitWords(text: string): Word[] {
  const words: Word[] = [];
  let [lineStart, previousEnd] = [0, 0];
  for (const { 0: word, index: start } of text.matchAll(WORD)) {
    const between = text.slice(previousEnd, start);
    let gap: Gap = between === "" ? "none" : /\t| {3}/.test(between) ? "column" : "space";
    if (words.length === 0 || /\n[^\n]*\n|\f/.test(between)) gap = "paragraph";
    else if (between.includes("\n")) {
      const wrapped = previousEnd - lineStart >= WRAPPED_LINE_LENGTH_MIN;
      gap = wrapped && !FIELD_OR_ITEM.test(text.slice(start, start + 32)) ? "wrap" : "line";
    }
    if (between.includes("\n")) lineStart = start;
    previousEnd = start + word.length;
    words.push({ text: word, start, end: previousEnd, gap });
  }
  return words;
}

export const startsLine = (word: Word): boolean => word.gap === "line" || word.gap === "paragraph";
export const isWebAddress = (word: string): boolean => word.length > 4 && /@|^https?:|^www\./.test(word);
export const hasLetter = (word: string): boolean => /\p{L}/u.test(word);

/** A line that stands alone counts as a sentence. A full stop after a short word may be that of `Dr.` or `St.` */
export function splitSentences<Each extends Word>(words: readonly Each[]): Each[][] {
  const sentences: Each[][] = [];
  for (const [index, word] of words.entries()) {
    const beforeStop = words[index - 2]?.text ?? "";
    const afterStop =
      /^[.!?]/.test(words[index - 1]?.text ?? "") &&
      /^\p{Lu}/u.test(word.text) &&
      (beforeStop.length > 4 || /^\p{Ll}{2}/u.test(beforeStop)) &&
      !/^(?:med|dent|rer|nat|jur|phil)$/.test(beforeStop);
    if (startsLine(word) || afterStop) sentences.push([]);
    sentences.at(-1)?.push(word);
  }
  return sentences;
}

/**
 * The shape of a word: `Xx` for Smith, `XX-dd` for AB-12. Digits are not collapsed, since their count distinguishes a
 * postcode from a house number.
 */
export const shapeOf = (word: string): string =>
  isWebAddress(word)
    ? "web"
    : word
        .replace(/\p{Ll}+/gu, "x")
        .replace(/\p{Lu}{2,}/gu, "XX")
        .replace(/\p{Lu}/gu, "X")
        .replace(/\d/g, "d")
        .slice(0, 7);

/** Lower case and without accents, which mail and OCR often lose. */
export const fold = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[\p{M}\u00ad]/gu, "")
    .toLowerCase();
