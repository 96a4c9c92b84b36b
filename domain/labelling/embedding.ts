import type { Span } from "../document/labels.ts";
import { type Encoder, packWindows } from "./encoder.ts";
import type { Section } from "./sections.ts";
import { unitMean } from "./vectors.ts";

/** The embedding model was trained on 128 pieces, two of which are its markers. */
const WINDOW_PIECES_MAX = 126;
/** Bounded, so that text without spaces also falls into words that fit a window. */
const WORD = /\S{1,60}/gu;

type Word = Readonly<{ span: Span; pieces: number[] }>;

/** A vector for each window of whole sentences. Together the windows cover every word. */
export async function embedWindows({ text, offset }: Section, embedder: Encoder) {
  const sentences: Word[][] = [[]];
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const end = index + word.length;
    const pieces = embedder.pieces(word).slice(0, WINDOW_PIECES_MAX);
    sentences.at(-1)?.push({ span: [offset + index, offset + end], pieces });
    if (/\p{L}{3}[.!?]$|。$/u.test(word) || /^\r?\n\r?\n/.test(text.slice(end, end + 4))) sentences.push([]);
  }
  const embedded: { span: Span; vector: Float32Array }[] = [];
  for (const words of packWindows(sentences, WINDOW_PIECES_MAX)) {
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
