import type { Match } from "./match.ts";

const PART = String.raw`[\p{L}\d]{1,30}`;

/** Letters and figures joined by marks. Capitals before them, and short groups after them, may stand a space apart. */
const IDENTIFIER = new RegExp(
  String.raw`(?<![\p{L}\d]|\d[,:])(?:(?!(?:N[OR]|ID|REF|INV|NUM|BILL|IS|BON) )[A-Z]{1,4} (?=\d))?` +
    String.raw`(?!\p{L}*(?:[Nn][OoRr]|\p{Ll}{2})\.)(?=[\p{L}_/-]{0,20}\d)${PART}(?:(?:[._/-]| [/-] (?=\d))${PART}){0,8}` +
    String.raw`(?:(?<=(?<![\p{L}\d])[\p{L}\d]{1,4}) (?:\d{2,8}|\d$)(?:[/-][A-Z\d]{1,8})?(?![\p{L}\d]|[.,:/-]\d)){0,5}`,
  "gu",
);

/** Finds what may be the number of something. A number in brackets after a word explains that word, and is left out. */
export const identifiersIn = (text: string): Match[] =>
  [...text.matchAll(IDENTIFIER)]
    .filter(
      ({ 0: value, index }) =>
        text[index - 1] !== "(" && !/^(?:%|:\d\d|,\d)/.test(text.substr(index + value.length, 3)),
    )
    .map(({ 0: value, index }) => ({
      span: [index, index + value.length],
      value,
      certainty: value.length < 3 ? 0.75 : 1,
    }));

/** The countries that have IBANs, by the length of those. */
const IBAN_COUNTRIES = {
  15: "NO",
  16: "BE",
  18: "DK FI FK FO GL NL SD",
  19: "MK SI",
  20: "AT BA EE KZ LT LU MN XK",
  21: "CH HR LI LV",
  22: "BG BH CR DE GB GE IE ME RS VA",
  23: "AE GI IL IQ OM SO TL",
  24: "AD CZ ES MD PK RO SA SE SK TN VG",
  25: "LY PT ST",
  26: "IS TR",
  27: "BI DJ FR GR IT MC MR SM",
  28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
  29: "BR EG PS QA UA",
  30: "JO KW MU YE",
  31: "MT SC",
  32: "LC",
  33: "RU",
};

const IBAN_LENGTHS = new Map(
  Object.entries(IBAN_COUNTRIES).flatMap(([length, countries]) =>
    countries.split(" ").map((country) => [country, Number(length)] as const),
  ),
);

const hasChecksum = (iban: string): boolean =>
  BigInt(`${iban.slice(4)}${iban.slice(0, 4)}`.replace(/[A-Z]/g, (letter) => `${Number.parseInt(letter, 36)}`)) %
    97n ===
  1n;

/** Finds the IBANs whose length and checksum are right. OCR's O for 0 and I for 1 are undone if that makes it right. */
export function ibansIn(text: string): Match[] {
  return [...text.matchAll(/(?<![A-Z\d])[A-Z]{2}(?= ?[\dOI]{2})|(?<=IBAN)[A-Z]{2}(?=\d\d)/g)].flatMap(
    ({ 0: country, index }) => {
      const length = IBAN_LENGTHS.get(country);
      const [written] = (length && text.substr(index, 80).match(`^(?:[ .-]?[A-Z\\d]){${length}}(?!\\d)`)) || [];
      if (!written) return [];
      const read = written.replace(/[ .-]/g, "");
      const mended = country + read.slice(2).replaceAll("O", "0").replaceAll("I", "1");
      const value = [read, mended].find((iban) => /^..\d\d/.test(iban) && hasChecksum(iban));
      return value ? [{ span: [index, index + written.length] as const, value }] : [];
    },
  );
}
