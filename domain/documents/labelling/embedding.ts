import type { Encoder } from "./encoder.ts";
import { unitMean } from "./vectors.ts";

/** The gist model was trained on 128 pieces, two of which are its markers. */
const WINDOW_PIECES_MAX = 126;

/** The length is bounded, so that text without spaces also splits into words that fit a window. */
export const WORD = /\S{1,60}/gu;

/** As much of a text's start as fits one window. */
export function openingOf(text: string, encoder: Encoder): number[] {
  const pieces: number[] = [];
  for (const [word] of text.matchAll(WORD)) {
    if (pieces.push(...encoder.pieces(word)) >= WINDOW_PIECES_MAX) break;
  }
  return pieces.slice(0, WINDOW_PIECES_MAX);
}

export const embedOpening = async (text: string, embedder: Encoder): Promise<Float32Array> =>
  unitMean(await embedder.encode(openingOf(text, embedder)));
