import type { Span } from "../document/labels.ts";
import { embedOpening } from "./embedding.ts";
import type { Encoder } from "./encoder.ts";
import { type Feature, fact } from "./head.ts";
import { isContentWord, stemsOf } from "./mention-features.ts";
import type { Named } from "./merging.ts";
import { CLOSING, GREETING, partOf, placeOf } from "./places.ts";
import { unitMean } from "./vectors.ts";
import { splitSentences, splitWords, type Word } from "./words.ts";

/** What a document is about, as far as its opening shows, and what kind of party it comes from. */
export type Gist = Readonly<{
  meaning: Float32Array;
  stems: readonly string[];
  /** The words of the letterhead and under the signature, such as a firm and a job title. */
  origin: readonly string[];
  originMeaning: Float32Array | undefined;
  /** Evidence for the message type. */
  features: readonly Feature[];
}>;

const OPENING_LENGTH = 3_000;
const PASSAGES_MAX = 8;
const PASSAGE_WORDS_MIN = 5;
const ROUTING_LINE = /^(?:From|To|Cc|Date):.*$/gm;
const SUBJECT_LINE = /^(?:Subject|Re|Betreff|Betr\.|Objet|Concerne) ?:(.*)$/im;

const unshouted = (word: string): string => (/\p{Ll}/u.test(word) || word.length < 4 ? word : word.toLowerCase());

export async function readGist(
  text: string,
  entities: readonly Named[],
  embedder: Encoder,
  closely: boolean,
): Promise<Gist> {
  const opening = text.slice(0, OPENING_LENGTH).replace(ROUTING_LINE, (line) => " ".repeat(line.length));
  const early = entities.filter(({ span }) => span[0] < OPENING_LENGTH);
  // Names, addresses and numbers say nothing about the kind of message.
  const sentences = splitSentences(splitWords(opening))
    .map((sentence) => wordsOutside(sentence, early))
    .filter((words) => words.length > 0 && !isCourtesy(words));
  const words = sentences.flat();
  const title = (SUBJECT_LINE.exec(opening)?.[1]?.match(/\p{L}+/gu) ?? sentences.slice(0, 2).flat()).slice(0, 12);
  const origin = originOf(text, entities);
  const embed = (some: readonly string[], wordsMax: number) =>
    embedOpening(some.slice(0, wordsMax).join(" "), embedder);

  const topic = await embed(words, closely ? 120 : 40);
  const stems = stemSet(words);
  const features = [
    fact("bias", 0.5),
    { name: "topic", vector: topic, weight: 4 },
    ...bag("word", stems, 4),
    ...bag("title", stemSet(title), 1.5),
  ];
  if (!closely) return { meaning: topic, stems, origin: stemSet(origin), originMeaning: undefined, features };

  // The embedder captures what a single sentence says, but only the topic of a whole page.
  const vectors: Float32Array[] = [];
  for (const passage of passagesOf(sentences).slice(0, PASSAGES_MAX)) vectors.push(await embed(passage, 20));
  const meaning = vectors.length > 0 ? unitMean(vectors) : topic;
  features.push(
    { name: "meaning", vector: meaning, weight: 5 },
    { name: "title meaning", vector: await embed(title, 12), weight: 1.5 },
  );
  const originMeaning = origin.length > 0 ? await embed(origin, 12) : undefined;
  return { meaning, stems, origin: stemSet(origin), originMeaning, features };
}

const stemSet = (words: readonly string[]): string[] => [...new Set(words.flatMap(stemsOf))];

/** Splits into passages of one sentence each. Short sentences, such as the fields of a form, are joined. */
function passagesOf(sentences: readonly (readonly string[])[]): string[][] {
  const passages: string[][] = [];
  for (const sentence of sentences) {
    if ((passages.at(-1)?.length ?? PASSAGE_WORDS_MIN) >= PASSAGE_WORDS_MIN) passages.push([]);
    passages.at(-1)?.push(...sentence);
  }
  return passages;
}

const wordsOutside = (words: readonly Word[], entities: readonly Named[], offset = 0): string[] =>
  words
    .filter(({ start }) => !entities.some(({ span }) => offset + start >= span[0] && offset + start < span[1]))
    .map((word) => unshouted(word.text))
    .filter(isContentWord);

const isCourtesy = (words: readonly string[]): boolean =>
  (words.length <= 5 && (GREETING.test(words.join(" ")) || CLOSING.test(words.join(" ")))) || words.includes("agréer");

function originOf(text: string, entities: readonly Named[]): string[] {
  const signer = entities.findLast(
    ({ kind, span }) => kind === "person" && ["signature", "foot"].includes(placeOf(text, span)),
  );
  const from = signer?.span[1] ?? text.length;
  const others = entities.filter(
    ({ kind, span }) => kind !== "organisation" && span[0] >= from && span[0] < from + 120,
  );
  const letterhead = entities.find(({ kind, span }) => kind === "organisation" && span[0] < 10);
  return [
    ...wordsOutside(splitWords(text.slice(from, from + 120)), others, from),
    ...wordsOutside(splitWords(letterhead ? text.slice(...letterhead.span) : ""), []),
  ];
}

const bag = (prefix: string, items: readonly string[], weight: number): Feature[] =>
  items.map((item) => fact(`${prefix} ${item}`, weight / Math.sqrt(items.length + 4)));

/**
 * Features from where an entity appears in the document. Often no word near the writer's or the reader's name shows
 * their role, and it has to be inferred from what the document says.
 */
export function placeFeatures(
  text: string,
  spans: readonly Span[],
  gist: Gist,
  typeChances: ReadonlyMap<string, number>,
): Feature[] {
  const places = new Set(spans.map((span) => placeOf(text, span)));
  const part = partOf(text, spans);
  return [
    fact("bias", 0.5),
    ...[...places].map((place) => fact(`place ${place}`, 1)),
    fact(`part ${part}`, 1.3),
    ...[...typeChances].map(([type, chance]) => fact(`part ${part} in ${type}`, 2 * chance)),
    ...(part === "other" ? [] : [{ name: `meaning to ${part}`, vector: gist.meaning, weight: 2 }]),
    ...(part === "other" ? [] : bag(`${part} of`, gist.stems, 2)),
    ...(gist.origin.length === 0 ? [fact(`origin none for ${part}`)] : []),
    ...(part === "other" ? [] : bag(`origin for ${part}`, gist.origin, 2)),
    ...(gist.originMeaning
      ? [{ name: `origin meaning for ${part}`, vector: gist.originMeaning, weight: part === "other" ? 0.7 : 1.5 }]
      : []),
  ];
}
