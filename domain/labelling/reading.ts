import { type Encoder, packWindows } from "./encoder.ts";
import { unitMean } from "./vectors.ts";
import { isWebAddress, splitSentences, splitWords, startsLine, type Word } from "./words.ts";

/** A word has no state if its sentence cannot hold a name. */
export type ReadWord = Word & { state: Float32Array | undefined };

const WINDOW_PIECES_MAX = 190;
const WORD_PIECES_MAX = 8;

const CALENDAR = new Set(
  "I January February March April May June July August September October November December Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(
    " ",
  ),
);

/** Gives each word the labeller's state for it. */
export async function readWords(text: string, labeller: Encoder): Promise<ReadWord[]> {
  const words = splitWords(text).map((word): ReadWord => ({ ...word, state: undefined }));
  const runs = splitSentences(words)
    .filter((sentence) => mayHoldName(sentence, labeller))
    .map((sentence) =>
      sentence.map((word, index) => {
        const own = piecesOf(word.text, labeller);
        // BERT sees no white space, so the layout is spelled out for it.
        const mark = (index === 0 && startsLine(word)) || word.gap === "column" ? layoutMark(text, word) : "";
        return { word, ownCount: own.length, pieces: [...labeller.pieces(mark), ...own] };
      }),
    );
  for (const window of packWindows(runs, WINDOW_PIECES_MAX)) {
    const states = await labeller.encode(window.flatMap((item) => item.pieces));
    let end = 1;
    for (const { word, ownCount, pieces } of window) {
      end += pieces.length;
      if (ownCount > 0) word.state = unitMean(states.slice(end - ownCount, end));
    }
  }
  return words;
}

function layoutMark(text: string, word: Word): string {
  const before = text.slice(Math.max(0, word.start - 80), word.start).trimEnd();
  return /(?:^|[.,;:!?])$/.test(before) ? "" : ";";
}

function piecesOf(word: string, labeller: Encoder): number[] {
  if (isWebAddress(word)) return labeller.pieces("@");
  // The vocabulary has few words in capitals, no curly quotes or long dashes, and no use for a ruled line.
  const shouted = /^\P{Ll}{4,}$/u.test(word) && !/\d/.test(word) && labeller.idOf(word) === undefined;
  const plain = (shouted ? word.replace(/(?<=\p{L})\p{L}+/gu, (rest) => rest.toLowerCase()) : word)
    .replace(/^([^\p{L}\d])\1+$/u, "$1")
    .replace(/[‘’‚]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[–—]/g, "-");
  return labeller.pieces(plain).slice(0, /\d/.test(word) ? 4 : WORD_PIECES_MAX);
}

/**
 * The encoder is nearly all of the cost of labelling, so it skips plain sentences: those that start with an everyday
 * word, end with a stop, and have no other capital than that of a day, a month or a reference number.
 */
function mayHoldName([first, ...rest]: readonly Word[], labeller: Encoder): boolean {
  if (!first || !/^\p{Lu}/u.test(first.text) || rest.length < 4 || !/^[.!?]/.test(rest.at(-1)?.text ?? "")) return true;
  const rank = (word: string) => labeller.idOf(word) ?? Number.POSITIVE_INFINITY;
  const lower = first.text.toLowerCase();
  const everyday = rank(lower) < rank(first.text) || OPENERS.has(lower);
  return (
    !everyday || rest.some(({ text }) => /\p{Lu}|\p{Lo}/u.test(text) && !CALENDAR.has(text) && !/\d{3}/.test(text))
  );
}

/** Everyday words that the vocabulary, which comes from Wikipedia, has met more often with a capital. */
const OPENERS = new Set("i a my our your you we please thank thanks let he she it there this however".split(" "));
