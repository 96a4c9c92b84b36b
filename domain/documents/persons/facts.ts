// Finds the values in a text that can identify a person. `owners.ts` decides whose they are.

import type { Labels, Span } from "../document/labels.ts";
import { foldedText } from "../document/words.ts";
import { dateOrderOf, datesIn } from "../fields/dates.ts";
import { addressKeys } from "./address.ts";
import { anyOf, BEFORE_BARE_BIRTHDAY, BIRTH } from "./cues.ts";

export const FACT_KINDS = ["birthday", "email", "number", "phone", "address", "employer"] as const;
export type FactKind = (typeof FACT_KINDS)[number];

/** Two facts of one kind are the same if they share a key. `value` is what a reader is shown. */
export type Fact = Readonly<{ kind: FactKind; value: string; keys: readonly string[] }>;
export type Found = Fact & Readonly<{ span: Span }>;

const LEAD_LENGTH_MAX = 200;

/** The part of its line that lies before an offset. */
export function leadOf(text: string, offset: number): string {
  const before = text.slice(Math.max(0, offset - LEAD_LENGTH_MAX), offset);
  return before.slice(before.lastIndexOf("\n") + 1);
}

const spanOf = (match: RegExpExecArray): Span => [match.index, match.index + match[0].length];

const BIRTH_BEFORE = new RegExp(
  `(?:${BIRTH.source}|(?<=[\\p{L},(] ?)\\*)(?: ?\\([^)\\n]{1,12}\\))?(?:[\\s.:|,]|${anyOf("on the am le is as given ist der lautet est").source})*$`,
  "iu",
);
const BIRTH_AFTER = /^(?: in \p{L}+)? geboren/u;
const CELL_BORDER = / {2,}(?:[\t|;] *)?| ?[\t|;] *|,(?! )/g;

/** The offsets of the cells that lie below a heading which speaks of birth. A line without digits is a heading. */
function birthCellsIn(text: string): ReadonlySet<number> {
  const starts = new Set<number>();
  let column = -1;
  for (const { 0: line, index } of text.matchAll(/.+/g)) {
    if (!/[\p{L}\d]/u.test(line)) continue;
    const border = column > 0 ? [...line.matchAll(CELL_BORDER)][column - 1] : undefined;
    if (!/\d/.test(line)) column = line.split(CELL_BORDER).findIndex((cell) => BIRTH.test(cell));
    else if (border) starts.add(index + border.index + border[0].length);
  }
  return starts;
}

const isBirthday = (text: string, [start, end]: Span): boolean =>
  BIRTH_BEFORE.test(text.slice(Math.max(0, start - 60), start)) || BIRTH_AFTER.test(text.slice(end, end + 40));

/** A year such as "44" is read as 2044 in other dates. */
const inLivingMemory = (day: string): string => day.replace(/^20(?=[4-9])/, "19");

/** A date directly after a name is a birthday if it lies this many years before another date of the document. */
const AGE_MIN = 5;

/** In a document without a later date, one before this year is. */
const YEAR_OF_LATE_BIRTH = 2010;

/** The offsets of the dates that follow a name and are too early to be the day of a signature or a visit. */
function bareBirthdaysIn(
  text: string,
  { persons }: Labels,
  dates: readonly Readonly<{ value: string; span: Span }>[],
): readonly number[] {
  const yearOf = (day: string) => Number.parseInt(inLivingMemory(day), 10);
  const latest = dates.reduce((year, { value }) => Math.max(year, yearOf(value) - AGE_MIN), YEAR_OF_LATE_BIRTH);
  const ends = new Set(persons.flatMap(({ spans }) => spans.map(([, end]) => end)));
  return dates.flatMap(({ value, span: [start] }) => {
    const followsName = Array.from({ length: 16 }, (_, gap) => start - gap).some(
      (end) => ends.has(end) && BEFORE_BARE_BIRTHDAY.test(text.slice(end, start)),
    );
    return followsName && yearOf(value) <= latest ? start : [];
  });
}

const EMAIL = /(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}/g;
const PHONE = /(?<![\w./-])(?:\+\d|\(?0)[\d ()./-]{7,20}\d(?!\w)/g;
const CODE =
  /(?<![\w.,/-])(?:[A-Z]{1,4} )?[A-Z\d]{1,20}(?:[./-][A-Z\d]{1,20}| \d{2,8}(?![\w.,/-]\w)){0,6}(?![\p{L}\d]|,\d)/gu;
const NUMBERED =
  /(?:(?<!\p{L})(?:no|number|numéro|ref|reference|référence|id)|nr|nummer|zeichen|n[°º]|#)(?!\p{L})[^\d]{0,25}$/iu;
const CALLED = /(?<!\p{L})(?:t[eé]l|phone|mobil|handy|portable|call|rufnummer|durchwahl)[^\d]{0,25}$/iu;
const AMOUNT = /^\d+\.\d\d$|^(?:EUR|GBP|USD|CHF)|^\d{1,3}(?:[. ]000)+$|^(?:19|20)\d\d[/-](?:19|20)?\d\d$/;

/** The captions of numbers that belong to an organisation or a product, and so recur in letters to strangers. */
const IMPERSONAL = new RegExp(
  `${anyOf("vat ust tva iban bic blz hrb hra rcs siret siren fca frn company firm form formular formulaire part model modèle code box postfach bp cs lot batch charge pzn iso din version tarif tariff").source}|regist|fax|steuer|konto|bank|artikel|article|hotline|agen[ct]|licen[cs]`,
  "iu",
);

const digitsOf = (text: string): string => text.replace(/\D/g, "");

function phonesIn(text: string): readonly Found[] {
  return [...text.matchAll(PHONE)].flatMap((match) => {
    const lead = leadOf(text, match.index);
    if (digitsOf(match[0]).length < 9 || (NUMBERED.test(lead) && !CALLED.test(lead))) return [];
    // The last digits are the same with and without the country's code.
    return [{ kind: "phone", value: match[0], keys: [digitsOf(match[0]).slice(-9)], span: spanOf(match) }];
  });
}

function numbersIn(text: string): readonly Found[] {
  return [...text.matchAll(CODE)].flatMap((match) => {
    const [value] = match;
    if (digitsOf(value).length < 5 || AMOUNT.test(value)) return [];
    const lead = leadOf(text, match.index).slice(-50);
    const caption = lead.replace(/^.*(?:\d|[;|·] )/, "");
    if (digitsOf(value).length < 6 && !NUMBERED.test(caption)) return [];
    if (IMPERSONAL.test(`${caption} ${value}`) || CALLED.test(caption) || /[£€$] ?$/.test(lead)) return [];
    // A long number is distinct without its letters, which may be a caption or a check letter that others leave out.
    const keys = [digitsOf(value).length < 7 ? value.replace(/\W/g, "") : digitsOf(value)];
    return [{ kind: "number", value, keys, span: spanOf(match) }];
  });
}

/** Replaces each span with as many of its mark, so that offsets stay the same. Of two that overlap, the first wins. */
export function masked(text: string, marks: readonly (readonly [Span, string])[]): string {
  const pieces: string[] = [];
  let done = 0;
  for (const [[start, end], mark] of marks.toSorted(([a], [b]) => a[0] - b[0])) {
    if (end <= done) continue;
    pieces.push(text.slice(done, start), mark.repeat(end - Math.max(start, done)));
    done = end;
  }
  return pieces.join("") + text.slice(done);
}

const without = (text: string, found: readonly Readonly<{ span: Span }>[]): string =>
  masked(
    text,
    found.map(({ span }) => [span, "\0"]),
  );

const LEGAL_FORM = / (?:ltd|limited|plc|llp|llc|inc|gmbh|ag|kg|se|sa|sas|sarl)$/;

export function factsIn(text: string, labels: Labels): readonly Found[] {
  const { addresses, organisations } = labels;
  // A date may wrap at the end of a line.
  const dates = datesIn(text.replaceAll("\n", " "), dateOrderOf(text));
  const uncaptioned = new Set([...birthCellsIn(text), ...bareBirthdaysIn(text, labels, dates)]);
  const emails = Array.from(text.matchAll(EMAIL), (match): Found => {
    const value = match[0].toLowerCase();
    return { kind: "email", value, keys: [value], span: spanOf(match) };
  });
  const places = addresses.flatMap(({ text: value, spans }) =>
    spans.map((span): Found => ({ kind: "address", value, keys: addressKeys(value), span })),
  );
  const rest = without(text, [...dates, ...emails, ...places]);
  const phones = phonesIn(rest);
  return [
    ...dates
      .filter(({ span }) => uncaptioned.has(span[0]) || isBirthday(text, span))
      // Some forms leave the century out.
      .map(
        ({ value, span }): Found => ({ kind: "birthday", value: inLivingMemory(value), keys: [value.slice(-8)], span }),
      ),
    ...emails,
    ...places,
    ...phones,
    ...numbersIn(without(rest, phones)),
    ...organisations.flatMap(({ name: value, spans }) =>
      spans.map(
        (span): Found => ({ kind: "employer", value, keys: [foldedText(value).replace(LEGAL_FORM, "")], span }),
      ),
    ),
  ];
}
