import type { Span } from "../document/labels.ts";
import { type Feature, fact, type Head, score } from "./head.ts";
import { activations, type HiddenLayer, type Neighbourhood, standardised } from "./hidden-layer.ts";
import type { ReadWord } from "./reading.ts";
import { softmax } from "./vectors.ts";
import { fold, hasLetter, shapeOf, startsLine } from "./words.ts";

export const ENTITY_KINDS = ["person", "organisation", "address"] as const;
export type EntityKind = (typeof ENTITY_KINDS)[number];

/** A word is outside any entity, or begins one, or is inside one. */
export const TAGS = ["O", ...ENTITY_KINDS.flatMap((kind) => [`B-${kind}`, `I-${kind}`])];

/** The words from `first` up to, but not including, `end`. */
export type WordRange = Readonly<{ kind: EntityKind; first: number; end: number }>;

/** A name that another model has found. */
export type FoundName = Readonly<{ kind: EntityKind; span: Span; confidence: number }>;

/** The words that each name covers. The words are those of a section that starts at `offset`. */
export const rangesOf = <Name extends { span: Span }>(
  names: readonly Name[],
  words: readonly ReadWord[],
  offset: number,
) =>
  names.flatMap(({ span: [from, to], ...name }) => {
    const first = words.findIndex(({ end }) => offset + end > from);
    const end = words.findLastIndex(({ start }) => offset + start < to) + 1;
    return first >= 0 && first < end ? [{ ...name, first, end }] : [];
  });

const SURE_CHANCE_MIN = 0.75;
/** How far back to look for the word that leads up to a name, past the stops of `Dr.` or an initial. */
const LEAD_WORDS = 3;

const kindOf = (tag: number): EntityKind | undefined => ENTITY_KINDS[Math.floor((tag - 1) / 2)];
const isInside = (tag: number): boolean => tag > 0 && tag % 2 === 0;

/** What finds names. Heads that were trained on few examples alone have no layer. */
export type NameFinder = Readonly<{ spans: Head; layer?: HiddenLayer | undefined }>;

export const forLayer = (words: readonly ReadWord[], layer: HiddenLayer | undefined): readonly ReadWord[] =>
  layer ? words.map((word) => ({ ...word, state: word.state && standardised(word.state, layer) })) : words;

/** The layer costs ten times as much as the head, so it sees only words with a capital. */
export const neighbourhoodOf = (words: readonly ReadWord[], index: number): Neighbourhood | undefined =>
  /\p{Lu}/u.test(words[index]?.text ?? "") ? [index, index - 1, index + 1].map((at) => words[at]?.state) : undefined;

function chancesAt(words: readonly ReadWord[], index: number, { spans, layer }: NameFinder): Float32Array {
  const inputs = layer && neighbourhoodOf(words, index);
  return softmax(score(spans, [...wordFeatures(words, index), ...(inputs ? [activations(layer, inputs)] : [])]));
}

export function wordFeatures(words: readonly ReadWord[], index: number): Feature[] {
  const [before, word, after] = [words[index - 1], words[index], words[index + 1]];
  if (!word?.state) return [];
  const gapAfter = after?.gap ?? "paragraph";
  const layout = (gap: string) => (gap === "wrap" ? "space" : gap === "paragraph" ? "line" : gap);
  const [shapeBefore, shape, shapeAfter] = [before, word, after].map((each) => shapeOf(each?.text ?? ""));
  const facts = [
    "bias",
    `word ${fold(word.text)}`,
    `ending ${fold(word.text).slice(-4)}`,
    `before ${fold(before?.text ?? "")}`,
    `after ${fold(after?.text ?? "")}`,
    `lead ${fold(words.slice(Math.max(0, index - LEAD_WORDS), index).findLast(({ text }) => hasLetter(text))?.text ?? "")}`,
    `shape ${layout(word.gap)} ${shape} ${layout(gapAfter)}`,
    `shapes before ${shapeBefore} ${layout(word.gap)} ${shape}`,
    `shapes after ${shape} ${layout(gapAfter)} ${shapeAfter}`,
  ];
  const features = [{ name: "state", vector: word.state, weight: 4 }, ...facts.map((name) => fact(name, 0.4))];
  // What a neighbour means depends on whether it is on the same line.
  if (before?.state) features.push({ name: `state before ${startsLine(word)}`, vector: before.state, weight: 2 });
  if (after?.state) features.push({ name: `state after ${startsLine(after)}`, vector: after.state, weight: 2 });
  return features;
}

/** Whether the head is unsure of a word's entity kind. It ignores doubt about where an entity begins. */
export function isDoubtful(words: readonly ReadWord[], index: number, finder: NameFinder): boolean {
  if (!words[index]?.state) return false;
  const from = Math.max(0, index - LEAD_WORDS);
  const [outside = 0, ...tagged] = chancesAt(
    forLayer(words.slice(from, index + 2), finder.layer),
    index - from,
    finder,
  );
  const ofKinds = ENTITY_KINDS.map((_, kind) => (tagged[2 * kind] ?? 0) + (tagged[2 * kind + 1] ?? 0));
  return Math.max(outside, ...ofKinds) < SURE_CHANCE_MIN;
}

/** The likeliest tagging in which every entity has a beginning, by Viterbi's algorithm. */
export function findSpans(words: readonly ReadWord[], finder: NameFinder): (WordRange & { confidence: number })[] {
  const certainlyOutside = Float32Array.from(TAGS, (_, tag) => (tag === 0 ? 1 : 0));
  const chances = forLayer(words, finder.layer).map((word, index, all) =>
    word.state ? chancesAt(all, index, finder) : certainlyOutside,
  );
  let totals = TAGS.map((_, tag) => (tag === 0 ? 0 : Number.NEGATIVE_INFINITY));
  const cameFrom = words.map((word, index) => {
    const best = totals.indexOf(Math.max(...totals));
    const from = TAGS.map((_, tag) => {
      if (!isInside(tag)) return best;
      const mayGoOn = kindOf(tag) === "address" || !startsLine(word);
      return mayGoOn ? ((totals[tag] ?? 0) > (totals[tag - 1] ?? 0) ? tag : tag - 1) : -1;
    });
    totals = from.map(
      (earlier, tag) => (totals[earlier] ?? -Infinity) + Math.log((chances[index]?.[tag] ?? 0) + 1e-12),
    );
    return from;
  });

  const spans: (WordRange & { confidence: number })[] = [];
  let [tag, end] = [totals.indexOf(Math.max(...totals)), words.length];
  for (let index = words.length - 1; index >= 0; index--) {
    const kind = kindOf(tag);
    if (kind && !isInside(tag) && words.slice(index, end).some((word) => hasLetter(word.text))) {
      const ofKind = chances.slice(index, end).map((chance) => (chance[tag] ?? 0) + (chance[tag + 1] ?? 0));
      spans.push({ kind, first: index, end, confidence: ofKind.reduce((sum, each) => sum + each) / ofKind.length });
    }
    if (!isInside(tag)) end = index;
    tag = cameFrom[index]?.[tag] ?? 0;
  }
  return spans.reverse();
}
