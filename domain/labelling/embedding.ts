import type { Span } from "../document/labels.ts";
import { type Encoder, packWindows } from "./encoder.ts";
import type { Section } from "./sections.ts";
import { unitMean } from "./vectors.ts";

/** The embedding model was trained on 128 pieces, two of which are its markers. */
const WINDOW_PIECES_MAX = 126;
/** A passage is found best in a window about its own size: a full one blurs it with letterheads and greetings. */
const PASSAGE_PIECES_MAX = 80;
/** Bounded, so that text without spaces also falls into words that fit a window. */
const WORD = /\S{1,60}/gu;

type Word = Readonly<{ span: Span; pieces: number[] }>;

/** Each paragraph, or its sentences if it is too long for a window. */
function passagesOf({ text, offset }: Section, embedder: Encoder): Word[][] {
  const paragraphs: Word[][][] = [[[]]];
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const end = index + word.length;
    const pieces = embedder.pieces(word).slice(0, PASSAGE_PIECES_MAX);
    paragraphs
      .at(-1)
      ?.at(-1)
      ?.push({ span: [offset + index, offset + end], pieces });
    if (/^\r?\n\r?\n/.test(text.slice(end, end + 4))) paragraphs.push([[]]);
    else if (/\p{L}{3}[.!?]$|。$/u.test(word)) paragraphs.at(-1)?.push([]);
  }
  return paragraphs.flatMap((sentences) => {
    const words = sentences.flat();
    return words.reduce((sum, { pieces }) => sum + pieces.length, 0) <= PASSAGE_PIECES_MAX ? [words] : sentences;
  });
}

/** A vector for each window of whole paragraphs or sentences. Together the windows cover every word. */
export async function embedWindows(section: Section, embedder: Encoder) {
  const { offset } = section;
  const embedded: { span: Span; vector: Float32Array }[] = [];
  for (const words of packWindows(passagesOf(section, embedder), PASSAGE_PIECES_MAX)) {
    const vector = unitMean(await embedder.encode(words.flatMap((word) => word.pieces)));
    embedded.push({ span: [words[0]?.span[0] ?? offset, words.at(-1)?.span[1] ?? offset], vector });
  }
  return embedded;
}

/** The vector of as much of a text's start as fits one window. */
export async function embedOpening(text: string, embedder: Encoder): Promise<Float32Array> {
  const pieces: number[] = [];
  for (const [word] of text.matchAll(WORD)) {
    if (pieces.push(...embedder.pieces(word)) >= WINDOW_PIECES_MAX) break;
  }
  return unitMean(await embedder.encode(pieces.slice(0, WINDOW_PIECES_MAX)));
}
