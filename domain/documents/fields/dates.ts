import { foldedText } from "../document/words.ts";
import { AMERICAN } from "./currencies.ts";
import type { Match } from "./match.ts";

/** In English, German and French. A name may be cut short after three letters. */
const MONTHS = [
  "january januar janner janvier",
  "february februar fevrier",
  "march marz maerz mrz mars",
  "april avril",
  "may mai",
  "june juni juin",
  "july juli juillet",
  "august aout",
  "september septembre",
  "october oktober octobre",
  "november novembre",
  "december dezember decembre",
].map((names) => names.split(" "));

function monthOf(written: string): number {
  if (/^\d/.test(written)) return Number(written);
  const start = foldedText(written);
  return MONTHS.findIndex((names) => names.some((name) => name.startsWith(start))) + 1;
}

const YEAR = String.raw`(?<year>(?:19|20)\d\d|\d\d(?![:.,]\d))(?!\d)`;
const FULL_YEAR = String.raw`(?<year>(?:19|20)\d\d)`;
const NAMED = String.raw`(?<month>\p{L}{3,9})`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th|er)?`;

const [NUMERIC, ...UNAMBIGUOUS] = [
  String.raw`(?<day>\d\d?) ?(?<mark>[./-]) ?(?<month>\d\d?) ?\k<mark> ?${YEAR}(?!\k<mark>\d\d(?![./]\d))`,
  String.raw`${FULL_YEAR}(?<mark>[./-])(?<month>\d\d?)\k<mark>(?<day>\d\d?)(?!\d|\k<mark>\d)`,
  String.raw`${FULL_YEAR} ?[年년] ?(?<month>\d\d?) ?[月월] ?(?<day>\d\d?) ?[日일]`,
  String.raw`${DAY}(?: of |\.? ?|[/-])${NAMED}(?:\.?,? ?'?|[/-])${YEAR}`,
  String.raw`(?<!\p{L})${NAMED}[./-]? ?${DAY}(?:, ?|[ /-])${FULL_YEAR}(?!\d)`,
].map((source) => new RegExp(String.raw`(?<![\dA-Z][/-](?!\d\d?\.)|\d\.?)${source}`, "giu")) as [RegExp, ...RegExp[]];

/** How a document writes dates such as 03/04/2027, and how sure that is. */
export type DateOrder = Readonly<{ isMonthFirst: boolean; certainty: number }>;

const DAY_FIRST_COUNTRY =
  /[€£₹äöüéè]|\b(?:EUR|GBP|CHF|INR|AUD|NZD|SGD|MYR|RM|VAT|GST|ABN|TVA|MwSt|Ltd|GmbH|Bhd|BHD|Datum|IBAN)\b|\bRM\d|\b[A-Z]{1,2}\d\d? \d[A-Z]{2}\b/;

/** The document's other dates decide, and otherwise the signs of its country. */
export function dateOrderOf(text: string): DateOrder {
  const pairs = [...text.matchAll(NUMERIC)].flatMap(({ groups: { day, month, mark } = {} }) =>
    mark === "." ? [] : [[Number(day), Number(month)] as const],
  );
  const hasDayFirst = pairs.some(([first, second]) => first > 12 && first <= 31 && second <= 12);
  const hasMonthFirst = pairs.some(([first, second]) => second > 12 && second <= 31 && first <= 12);
  if (hasDayFirst !== hasMonthFirst) return { isMonthFirst: hasMonthFirst, certainty: 1 };
  const [isAmerican, isElsewhere] = [AMERICAN.test(text), DAY_FIRST_COUNTRY.test(text)];
  if (isAmerican !== isElsewhere) return { isMonthFirst: isAmerican, certainty: 0.97 };
  return { isMonthFirst: isAmerican || /\$|\bUSD\b/.test(text), certainty: 0.75 };
}

function isoDay(year: string, month: number, day: number): string | undefined {
  const century = year.length === 4 ? "" : Number(year) < 70 ? "20" : "19";
  const iso = `${century}${year}-${String(month).padStart(2, "0")}-${String(day).padStart(2, "0")}`;
  return new Date(iso).toJSON()?.startsWith(iso) ? iso : undefined;
}

/** Finds the days that exist in the calendar. Figures with dots between them always have the day first. */
export function datesIn(text: string, order: DateOrder): Match[] {
  const found: Match[] = [];
  const isTaken = new Uint8Array(text.length);
  for (const pattern of [...UNAMBIGUOUS, NUMERIC]) {
    for (const { 0: written, index, groups: { year = "", month = "", day = "", mark } = {} } of text.matchAll(
      pattern,
    )) {
      const span = [index, index + written.length] as const;
      const asWritten = isoDay(year, monthOf(month), Number(day));
      const swapped = pattern === NUMERIC && mark !== "." ? isoDay(year, Number(day), Number(month)) : undefined;
      const value = order.isMonthFirst ? (swapped ?? asWritten) : (asWritten ?? swapped);
      const isAmbiguous = asWritten && swapped && asWritten !== swapped;
      if (!value || isTaken.subarray(...span).includes(1)) continue;
      isTaken.fill(1, ...span);
      found.push({ span, value, certainty: isAmbiguous ? order.certainty : 1 });
    }
  }
  return found.sort((a, b) => a.span[0] - b.span[0]);
}
