import { embedOpening } from "./embedding.ts";
import type { Encoder } from "./encoder.ts";
import { type Feature, fact } from "./head.ts";
import type { ReadWord } from "./reading.ts";
import type { WordRange } from "./spans.ts";
import { unitMean } from "./vectors.ts";
import { fold, hasLetter, isWebAddress, splitSentences, startsLine } from "./words.ts";

const CONTEXT_WORDS = 12;

export const isContentWord = (word: string): boolean => hasLetter(word) && !/\d/.test(word) && !isWebAddress(word);

/** Both ends of a long word: the front survives inflection, and the back is the head of a German compound. */
export const stemsOf = (word: string): string[] =>
  word.length > 9 ? [fold(word).slice(0, 6), `-${fold(word).slice(-6)}`] : [fold(word).slice(0, 6)];

/**
 * Features from the words around one mention, for its role or kind. With an embedder, they include the words' meaning.
 */
export async function mentionFeatures(
  words: readonly ReadWord[],
  { kind, first, end }: WordRange,
  embedder: Encoder | undefined,
): Promise<Feature[]> {
  const from = Math.max(0, first - 2 * CONTEXT_WORDS);
  const near = words.slice(from, end + 2 * CONTEXT_WORDS).map((word, index) => ({ ...word, place: from + index }));
  const sentences = splitSentences(near.map((word, index) => (index ? word : { ...word, gap: "line" as const })));
  const opening = sentences.findIndex((sentence) => sentence.some((word) => word.place === first));
  const closing = sentences.findIndex((sentence) => sentence.some((word) => word.place === end - 1));
  const before = (sentences[opening] ?? []).filter((word) => word.place < first).slice(-CONTEXT_WORDS);
  const after = (sentences[closing] ?? []).filter((word) => word.place >= end).slice(0, CONTEXT_WORDS);
  const content = (some: readonly ReadWord[] = []) => some.map((word) => word.text).filter(isContentWord);
  const [left, right] = [content(before), content(after)];
  // A name on a line of its own, or after a bare "Name:", is explained by a heading above or a job title below.
  const above = left.length <= 2 ? content(sentences[opening - 1]).slice(-6) : [];
  const lineBelow = sentences[closing + 1] ?? [];
  const below = right.length === 0 && lineBelow.length <= 10 ? content(lineBelow) : [];

  const features: Feature[] = [];
  const addWords = (side: string, texts: readonly string[], weight: number, fading: number) => {
    for (const [distance, text] of texts.entries()) {
      for (const stem of stemsOf(text)) features.push(fact(`${side} ${stem}`, weight * fading ** distance));
    }
  };
  addWords("left", left.toReversed(), 1.5, 0.75);
  addWords("right", right, 1, 0.75);
  addWords("above", above.toReversed(), 0.7, 0.9);
  addWords("below", below, 1, 0.9);
  addWords("near", [...left.slice(-3), ...right.slice(0, 3), ...below.slice(0, 4)], 0.7, 1);
  const alone = words[first] && startsLine(words[first]);
  features.push(fact(`line ${alone} ${after.length === 0}`, 0.5));

  const addStates = (name: string, some: readonly ReadWord[], weight: number) => {
    const states = some.flatMap((word) => (word.state && hasLetter(word.text) ? [word.state] : []));
    if (states.length > 0) features.push({ name, vector: unitMean(states), weight });
  };
  addStates("states", words.slice(first, end), 2);
  addStates("states next", before.filter((word) => hasLetter(word.text)).slice(-1), 3);
  addStates("states above", above.length > 0 ? (sentences[opening - 1] ?? []).slice(-6) : [], 3);
  addStates("states left", before.slice(-4), 4);
  addStates("states right", after.length > 0 ? after.slice(0, 4) : below.length > 0 ? lineBelow.slice(0, 4) : [], 3);

  if (embedder && kind === "person") {
    const meanings = {
      left: [...above.slice(left.length > 0 ? -3 : -6), ...left.slice(-5)],
      right: [...right, ...below],
      next: left.slice(-2),
    };
    for (const [side, texts] of Object.entries(meanings)) {
      if (texts.length === 0) continue;
      const vector = await embedOpening(texts.slice(0, 8).join(" "), embedder);
      features.push({ name: `meaning ${side}`, vector, weight: side === "left" ? 2 : 1.5 });
    }
  }
  return features;
}
