// Reduces the words before a value, and a field's captions, to one wording, so that a caption covers the many ways to
// write it.
import { foldedText } from "../document/words.ts";
import { CURRENCY_WORDS } from "./currencies.ts";

const TAX = "vat|gst|sst|hst|pst|mwst|ust|tva|iva|btw|tax|taxes|steuer|mehrwertsteuer|umsatzsteuer";
const LINKS = "(?: (?:of|de|la|der|ges|gesetzl|gesetzlicher|sales))*";

const SYNONYMS: readonly (readonly [RegExp, string])[] = [
  [/(?<=\p{L}{3})(?:nummer|nr)\b/gu, " no"],
  [/\b(?:nr|num|number|nummer|numero)\b/g, "no"],
  [/\bamt\b/g, "amount"],
  [/\bsub total\b/g, "subtotal"],
  [new RegExp(`\\b(?:${TAX})\\b`, "g"), "tax"],
  [new RegExp(`\\b(?:inc|incl|include|including|inclusive|inkl|inklusive|with|mit|after)${LINKS} tax\\b`, "g"), "ttc"],
  [new RegExp(`\\b(?:ex|excl|excluding|exclusive|exkl|without|ohne|before|hors)${LINKS} tax\\b`, "g"), "ht"],
  [/\bt t c\b/g, "ttc"],
  [/\bh t\b/g, "ht"],
];

const IDENTIFIER = /\b[A-Z]{1,4}[/-]\d[\w/-]*/g;
const WEEKDAY =
  /^(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche)$/;

/** Folds a text's words, drops figures, currencies and weekdays, and gives one spelling to "number" and to the words for tax. */
export function wordingOf(text: string): string {
  const words = foldedText(text.replace(/[#№]|\bn ?[°º]/gi, " no ").replace(IDENTIFIER, " "))
    .split(" ")
    .filter((word) => !/\d/.test(word) && !CURRENCY_WORDS.has(word) && !WEEKDAY.test(word));
  return SYNONYMS.reduce((wording, [pattern, word]) => wording.replace(pattern, word), words.join(" "));
}
