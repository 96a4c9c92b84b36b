import type { Span } from "../document/labels.ts";

const FROM = /^[> ]*(?:From|Von|De|Absender|Expéditeur) ?:/i;
const TO = /^(?:To|An|À|Attn|Attention) ?:|^(?:FAO|z\. ?H|zu Händen|For the attention|[AÀ] l'att)/i;
export const GREETING = /^(?:Dear|Hi|Hello|Good|Sehr|Lieber?|Hallo|Guten|Bonjour|Ch[eè]re?|Madame|Monsieur)\b/i;
const COPY = /^[> ]*(?:Cc|Copy|Kopie|Copie)\b/i;
export const CLOSING =
  /(?:regards|sincerely|faithfully|yours|wishes|best|thanks|thank you|cheers|signed|signature|gr[uü](?:ß|ss)|unterschrift|gez\.|cordialement|salutations|sentiments|à vous)[^\n]{0,30}\s*$/i;

type Place = "from" | "signature" | "to" | "copy" | "head" | "foot" | "body";

/** Where in a letter or mail a mention appears. This is only a feature, which the heads weigh with the others. */
export function placeOf(text: string, [start]: Span): Place {
  const before = text.slice(Math.max(0, start - 200), start);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  if (FROM.test(line)) return start < 200 ? "from" : "body";
  if (TO.test(line) && start < 600) return "to";
  if (GREETING.test(line) && line.length < 32) return "to";
  if (COPY.test(line)) return "copy";
  if (line.length > 16 && !/^(?:sign|untersch)/i.test(line)) return "body";
  if (CLOSING.test(before.slice(0, before.length - line.length)) || CLOSING.test(line)) return "signature";
  return text.length - start < Math.min(160, text.length / 4)
    ? "foot"
    : start < 300 && !line.includes(":")
      ? "head"
      : "body";
}

/** The part that someone plays in the exchange. A name in the heading may be the writer's or the reader's. */
export type Part = "writer" | "reader" | "heading" | "other";

export function partOf(text: string, spans: readonly Span[]): Part {
  const places = new Set(spans.map((span) => placeOf(text, span)));
  if (places.has("from") || places.has("signature") || (places.has("foot") && !places.has("to"))) return "writer";
  return places.has("to") ? "reader" : places.has("head") ? "heading" : "other";
}
