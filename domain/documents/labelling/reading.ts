import { type Encoder, packWindows } from "./encoder.ts";
import { capitalised, lacksItsCapital, mayHoldName, nearNames } from "./skimming.ts";
import { unitMean } from "./vectors.ts";
import { isWebAddress, splitSentences, splitWords, startsLine, type Word } from "./words.ts";

/** A word has no state if the encoder skipped it. */
export type ReadWord = Word & { state: Float32Array | undefined };

const WINDOW_PIECES_MAX = 190;
const WORD_PIECES_MAX = 8;

/**
 * Encodes words with the labeller. With `isDoubtful`, it first encodes only the words near names, and then each whole
 * sentence that has a doubtful word. Training does not use this shortcut, since an example may mark any word.
 */
export async function readWords(
  text: string,
  labeller: Encoder,
  isDoubtful?: (words: readonly ReadWord[], index: number) => boolean,
): Promise<ReadWord[]> {
  const words = withCapitals(splitWords(text), labeller).map((word): ReadWord => ({ ...word, state: undefined }));
  const sentences = splitSentences(words).filter((sentence) => mayHoldName(sentence, labeller));
  await addStates(text, isDoubtful ? sentences.map((sentence) => nearNames(sentence, labeller)) : sentences, labeller);

  const raisesDoubt = (word: ReadWord) =>
    (/\p{Lu}/u.test(word.text) || lacksItsCapital(word.text, labeller)) && isDoubtful?.(words, words.indexOf(word));
  const doubtful = sentences.filter((sentence) => sentence.some(({ state }) => !state) && sentence.some(raisesDoubt));
  await addStates(text, doubtful, labeller);
  return words;
}

/** The encoder relies on capitals, so two adjacent words that lack theirs, like `john smith`, get them back. */
function withCapitals(words: readonly Word[], labeller: Encoder): readonly Word[] {
  const lacking = words.map(({ text }) => lacksItsCapital(text, labeller));
  return words.map((word, index) =>
    lacking[index] && (lacking[index - 1] || lacking[index + 1]) ? { ...word, text: capitalised(word.text) } : word,
  );
}

async function addStates(text: string, sentences: readonly (readonly ReadWord[])[], labeller: Encoder): Promise<void> {
  const runs = sentences.map((sentence) =>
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
}

function layoutMark(text: string, word: Word): string {
  const before = text.slice(Math.max(0, word.start - 80), word.start).trimEnd();
  return /(?:^|[.,;:!?])$/.test(before) ? "" : ";";
}

function piecesOf(word: string, labeller: Encoder): readonly number[] {
  if (isWebAddress(word)) return labeller.pieces("@");
  // The vocabulary has few all-capital words, no curly quotes or long dashes, and no rows of repeated symbols.
  const shouted = /^\P{Ll}{4,}$/u.test(word) && !/\d/.test(word) && labeller.idOf(word) === undefined;
  const plain = (shouted ? word.replace(/(?<=\p{L})\p{L}+/gu, (rest) => rest.toLowerCase()) : word)
    .replace(/^([^\p{L}\d])\1+$/u, "$1")
    .replace(/[‘’‚]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[–—]/g, "-");
  return labeller.pieces(plain).slice(0, /\d/.test(word) ? 4 : WORD_PIECES_MAX);
}
