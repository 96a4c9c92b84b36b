import { CURRENCY, DECIMALS, SIGNS } from "./currencies.ts";
import type { Match } from "./match.ts";

const WHOLE = String.raw`\d{1,2}(?:,\d\d){1,4},\d{3}(?!\d)|[1-9]\d{0,2}(?<group>[ .,'’])\d{3}(?:\k<group>\d{3}){0,3}(?!\d)|\d{1,12}`;

const amountPattern = (point: string) =>
  new RegExp(
    String.raw`(?<sign>(?<![\p{L}\d-])[-−])?(?:(?<lead>${CURRENCY}) ?(?<inner>[-−])?|(?<![\p{L}\d/]|\d[.,:-]))` +
      String.raw`(?<whole>${WHOLE})(?:(?<point>${point})(?<fraction>\d{1,3}|[-–—]{1,2}))?(?![.,:/-]?\d| ?%)` +
      String.raw`(?<minus>-(?!\S))?(?: ?(?<trail>${CURRENCY})(?! ?\d))?`,
    "gu",
  );

const PRINTED = amountPattern("[.,]");
/** OCR often puts a space beside the decimal point. */
const SCANNED = amountPattern(String.raw`[.,]| ?[.,] ?(?=\d\d(?!\d))`);

const UNIT = /^ ?(?:[mµunkd]?[gl]|[mµ]?mol|[ckm]?m[²³]?|kwh|h|std|stk|pcs|x|uhr|[ap]m)(?![\p{L}\d])/iu;

/** Writes a plain decimal number with as many decimals as its currency has. */
export function amountValue(number: string, currency: string | undefined): string {
  const [whole = "", fraction = ""] = number.split(".");
  const decimals = fraction.replace(/0+$/, "").padEnd(DECIMALS[currency ?? ""] ?? 2, "0");
  const value = `${whole.replace(/^(-?)0+(?=\d)/, "$1")}${decimals && "."}${decimals}`;
  return Number(value) === 0 ? value.replace("-", "") : value;
}

/** An amount `isBare` if it has neither cents nor a currency, and so may be any number. */
export type AmountMatch = Match & Readonly<{ isBare: boolean }>;

/** Finds amounts in any convention. `usual` is the currency of those that name none. */
export function amountsIn(text: string, usual?: string, isScanned = false): AmountMatch[] {
  return [...text.matchAll(isScanned ? SCANNED : PRINTED)].flatMap(({ 0: written, index, groups = {} }) => {
    const { sign, lead, inner, whole = "", group, point, fraction, minus, trail } = groups;
    const end = index + written.length;
    const mark = lead ?? trail;
    const currency = SIGNS[mark ?? ""] ?? usual;
    const hasMils = DECIMALS[currency ?? ""] === 3;
    if ((!mark && UNIT.test(text.slice(end, end + 6))) || (fraction?.length === 3 && !hasMils)) return [];
    if (group && group === point && !isScanned) return [];
    const digits = whole.replace(/\D/g, "");
    const number =
      hasMils && !fraction && /[.,]/.test(group ?? "")
        ? `${digits.slice(0, -3)}.${digits.slice(-3)}`
        : `${digits}.${fraction?.replace(/\D/g, "") ?? ""}`;
    const value = amountValue(`${(sign ?? inner ?? minus) ? "-" : ""}${number}`, currency);
    const isBare = !mark && (fraction === undefined || /^\d$/.test(fraction));
    return [{ span: [index, end] as const, value, currency, isBare }];
  });
}
