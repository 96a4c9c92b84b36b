import type { Span } from "../document/labels.ts";
import { WORD } from "../labelling/embedding.ts";
import { type Encoder, packWindows } from "../labelling/encoder.ts";
import type { Section } from "../labelling/sections.ts";
import { addScaled, unitMean } from "../labelling/vectors.ts";

/**
 * A passage is found best in a window of about its own size. A longer window mixes it with letterheads and greetings.
 */
const PASSAGE_PIECES_MAX = 80;

/** About the cosine between the model's vector for no text and that for any text. */
const COMMON_SHARE = 0.6;

const commonDirections = new WeakMap<Encoder, Float32Array>();

const firstState = async (pieces: number[], encoder: Encoder) => unitMean((await encoder.encode(pieces)).slice(0, 1));

/**
 * All of this model's vectors share a common direction. Subtracting it spreads their cosines, and makes the signs of
 * their components informative. A sketch keeps only those signs.
 */
export async function embedForSearch(pieces: number[], encoder: Encoder): Promise<Float32Array> {
  const common = commonDirections.get(encoder) ?? (await firstState([], encoder));
  commonDirections.set(encoder, common);
  const vector = await firstState(pieces, encoder);
  addScaled(vector, common, -COMMON_SHARE);
  return unitMean([vector]);
}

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
    const vector = await embedForSearch(
      words.flatMap((word) => word.pieces),
      embedder,
    );
    embedded.push({ span: [words[0]?.span[0] ?? offset, words.at(-1)?.span[1] ?? offset], vector });
  }
  return embedded;
}
