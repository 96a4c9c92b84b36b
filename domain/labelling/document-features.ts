import type { Span } from "../document/labels.ts";
import { embedOpening } from "./embedding.ts";
import type { Encoder } from "./encoder.ts";
import { type Feature, fact } from "./head.ts";
import { isContentWord, stemsOf } from "./mention-features.ts";
import { splitWords } from "./words.ts";

/** What a document is about, as far as its opening shows. */
export type Gist = Readonly<{ meaning: Float32Array; stems: readonly string[]; features: readonly Feature[] }>;

const OPENING_LENGTH = 3_000;
const ROUTING_LINE = /^(?:From|To|Cc|Date):.*$/gm;
const SUBJECT_LINE = /^(?:Subject|Re|Betreff|Betr\.|Objet|Concerne) ?:(.*)$/im;

/** Leaves out names, addresses and numbers, which say nothing about the kind of message. */
export async function readGist(text: string, entities: readonly Span[], embedder: Encoder): Promise<Gist> {
  const opening = text.slice(0, OPENING_LENGTH).replace(ROUTING_LINE, (line) => " ".repeat(line.length));
  const early = entities.filter(([start]) => start < OPENING_LENGTH);
  const words = splitWords(opening)
    .filter(
      (word) => isContentWord(word.text) && !early.some(([start, end]) => word.start >= start && word.start < end),
    )
    .map((word) => (/\p{Ll}/u.test(word.text) || word.text.length < 4 ? word.text : word.text.toLowerCase()));
  const subject = SUBJECT_LINE.exec(opening)?.[1]?.match(/\p{L}+/gu);
  const title = subject ?? words.slice(0, 12);
  const meaning = await embedOpening(words.join(" "), embedder);
  const stems = [...new Set(words.flatMap(stemsOf))];
  const pairs = [
    ...new Set(words.slice(1).map((word, index) => `${stemsOf(words[index] ?? "")[0]} ${stemsOf(word)[0]}`)),
  ];
  const features = [
    fact("bias", 0.5),
    { name: "meaning", vector: meaning, weight: 3 },
    { name: "title meaning", vector: await embedOpening(title.slice(0, 12).join(" "), embedder), weight: 1.5 },
    ...bag("word", stems, 3),
    ...bag("pair", pairs, 2),
    ...bag("title", [...new Set(title.flatMap(stemsOf))], 1.5),
  ];
  return { meaning, stems, features };
}

const bag = (prefix: string, items: readonly string[], weight: number): Feature[] =>
  items.map((item) => fact(`${prefix} ${item}`, weight / Math.sqrt(items.length + 4)));

const FROM = /^[> ]*(?:From|Von|De|Absender|Expéditeur) ?:/i;
const TO =
  /^[> ]*(?:To|An|À|A|Attn|Attention|FAO) ?:|^(?:Dear|Hi|Hello|Good|Sehr|Liebe|Hallo|Guten|Bonjour|Ch[eè]re?)/i;
const COPY = /^[> ]*(?:Cc|Copy|Kopie|Copie)\b/i;
const CLOSING =
  /(?:regards|sincerely|faithfully|yours|wishes|best|thanks|thank you|cheers|signed|signature|gr[uü](?:ß|ss)|unterschrift|gez\.|cordialement|salutations|sentiments|à vous)[^\n]{0,30}\s*$/i;

type Place = "from" | "signature" | "to" | "copy" | "head" | "foot" | "body";

function placeOf(text: string, [start]: Span): Place {
  const before = text.slice(Math.max(0, start - 200), start);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  if (FROM.test(line)) return start < 200 ? "from" : "body";
  if (TO.test(line) && line.length < 40) return "to";
  if (COPY.test(line)) return "copy";
  if (line.length > 16 && !/^(?:sign|untersch)/i.test(line)) return "body";
  if (CLOSING.test(before.slice(0, before.length - line.length)) || CLOSING.test(line)) return "signature";
  return text.length - start < Math.min(160, text.length / 4)
    ? "foot"
    : start < 300 && !line.includes(":")
      ? "head"
      : "body";
}

/**
 * What an entity's places in the document say about it. Often nothing near a writer's name tells their role: it
 * follows from what they write, and so does their reader's.
 */
export function placeFeatures(
  text: string,
  spans: readonly Span[],
  gist: Gist,
  typeChances: ReadonlyMap<string, number>,
): Feature[] {
  const places = new Set(spans.map((span) => placeOf(text, span)));
  const writes = places.has("from") || places.has("signature") || (places.has("foot") && !places.has("to"));
  const part = writes ? "writer" : places.has("to") ? "reader" : places.has("head") ? "heading" : "other";
  return [
    fact("bias", 0.5),
    ...[...places].map((place) => fact(`place ${place}`, 0.7)),
    fact(`part ${part}`),
    ...[...typeChances].map(([type, chance]) => fact(`part ${part} in ${type}`, 1.5 * chance)),
    ...(part === "other" ? [] : [{ name: `meaning to ${part}`, vector: gist.meaning, weight: 2 }]),
    ...(part === "writer" || part === "reader" ? bag(`${part} of`, gist.stems, 2) : []),
  ];
}
