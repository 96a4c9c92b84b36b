// A bill has many totals. Its arithmetic tells which one is the price with tax, after discounts and rounding, and
// before any payment.

import { type Captions, VETO } from "./captions.ts";
import { namesCurrency } from "./currencies.ts";
import { type Candidate, captionStrength, type Scored, type Sheet, together } from "./sheet.ts";

/** The other sums of a bill, by the wording of their captions. The first that matches applies. */
const PARTS = {
  change: /\b(?:change|ruckgeld|wechselgeld|zuruck|rendu|monnaie)\b/,
  rounding: /\b(?:round\w*|rnd|adj\w*|rundung\w*|arrondi)\b/,
  prepaid: /\b(?:deposit|prepa\w+|advance|already|anzahlung\w*|bereits|abschlags\w+|acomptes?|deja)\b/,
  paid: /\b(?:cash|tender\w*|paid|payments?|received|card|visa|master\w*|amex|debit|bar|gegeben|bezahlt|\w*karte\w*|girocard|especes|cb|carte|regle)\b/,
  discount: /\b(?:disc\w*|voucher|coupon|rabatt\w*|nachlass|remise|abschlage?)\b/,
  net: /\b(?:subtotal|ht|net|netto\w*|zwischensumme|sous total)\b/,
  tax: /\b(?:tax|steuer\w*)\b/,
};
type Part = keyof typeof PARTS;

/** Words of a bill that OCR may misread, besides the captions. */
export const BILL_WORDS = ["change", "charge", "rounding", "subtotal", "discount", "tendered", "inclusive"];

/** `mils` is in thousandths, so that sums are exact. */
type Sum = Readonly<{ candidate: Candidate; mils: number; caption: number; part: Part | undefined }>;

/** The terms of a calculation stand within this many amounts of its result. */
const REACH = 8;

function sumsOf(sheet: Sheet, captions: Captions): Sum[] {
  const rows: Candidate[][] = [];
  for (const candidate of sheet.candidates("amount")) {
    const row = rows.at(-1);
    if (row?.[0]?.cell.row === candidate.cell.row && !candidate.beside) row.push(candidate);
    else rows.push([candidate]);
  }
  return rows.flatMap((row) => {
    const [first] = row;
    if (!first) return [];
    const beside = captions.strengthOf(first.beside);
    // An earlier bill is deducted under its number and date, which end the caption early.
    const isDeducted = Number(first.value) < 0 && PARTS.prepaid.test(sheet.wordingOf(first.cell.before?.text ?? ""));
    const largest = row.reduce((most, { value }) => Math.max(most, Math.abs(Number(value))), 0);
    return row.map((candidate) => {
      const wording = first.beside || candidate.above;
      const part = isDeducted ? "prepaid" : (Object.keys(PARTS) as Part[]).find((name) => PARTS[name].test(wording));
      const fromAbove = beside === 0 ? captionStrength(candidate, captions) : 0;
      // Over a column of prices, "Total" heads the price of each item.
      const heading = fromAbove > 0 && fromAbove < 0.7 && (candidate.cell.before || first.beside) ? 0.3 : fromAbove;
      const share = row.length === 1 ? 1 : Math.abs(Number(candidate.value)) === largest ? 0.8 : 0;
      const caption = beside === VETO ? VETO : beside * share || heading;
      return { candidate, mils: Math.round(Number(candidate.value) * 1000), caption, part };
    });
  });
}

const isCaptioned = ({ caption }: Sum): boolean => caption > 0.35;

/** Whether the amounts between two sums, or some adjacent ones of them, make up the difference. */
function explains(between: readonly Sum[], difference: number): boolean {
  const signed = between.map(({ mils, part }) => (part === "discount" ? -Math.abs(mils) : mils));
  return signed.some((_, from) => {
    let sum = 0;
    return signed.slice(from).some((mils) => {
      sum += mils;
      return sum === difference;
    });
  });
}

/** Whether a later sum is an earlier one with tax, charges, a discount or rounding. */
function follows(earlier: Sum, between: readonly Sum[], later: Sum): boolean {
  const difference = later.mils - earlier.mils;
  if (difference === 0 || earlier.mils === 0 || later.mils === 0) return false;
  const isRounded = Math.abs(difference) < 50 && later.mils % 50 === 0;
  const terms = between.filter(({ part }) => part !== "paid" && part !== "prepaid" && part !== "change");
  return isRounded || explains(terms, difference);
}

/** How much each kind of evidence says for an amount. */
const EVIDENCE = { change: 0.7, sum: 0.55, payment: 0.4, repeat: 0.25 };

/** Finds the amounts that the arithmetic confirms, and those that are only a step towards the total or beyond it. */
function reckon(sums: readonly Sum[]) {
  const support = new Map<number, Set<keyof typeof EVIDENCE>>();
  const note = (mils: number, why: keyof typeof EVIDENCE) => support.set(mils, new Set(support.get(mils)).add(why));
  const superseded = new Set<number>();
  for (const [index, sum] of sums.entries()) {
    const [earlier, next] = [sums.slice(Math.max(0, index - REACH), index), sums[index + 1]];
    const change = next?.part === "change" ? Math.abs(next.mils) : 0;
    if (change > 0 && !isCaptioned(sum)) note(Math.abs(sum.mils) - change, "change");
    else if (sum.part === "paid" && change === 0) note(Math.abs(sum.mils), "payment");
    for (const [place, other] of earlier.entries()) {
      const between = earlier.slice(place + 1);
      const isAdjusted = between.some(
        ({ part, mils }) => part === "rounding" && Math.abs(mils) === Math.abs(sum.mils - other.mils),
      );
      const mayBeResult = isCaptioned(sum) || !sum.part || isAdjusted;
      if ((isCaptioned(other) || other.part === "net") && mayBeResult && follows(other, between, sum)) {
        note(sum.mils, "sum");
        if (isCaptioned(sum) || isAdjusted) superseded.add(other.mils);
      }
      if (!isCaptioned(other) || !isCaptioned(sum)) continue;
      if (other.mils === sum.mils) note(sum.mils, "repeat");
      const paysOff = ({ part, mils }: Sum) =>
        (part === "prepaid" || part === "paid") && mils !== 0 && Math.abs(mils) === other.mils - sum.mils;
      if (between.some(paysOff)) superseded.add(sum.mils);
    }
  }
  return { support, superseded };
}

/** Scores each amount as the total of a bill. */
export function scoreTotals(sheet: Sheet, captions: Captions): Scored[] {
  const sums = sumsOf(sheet, captions);
  const { support, superseded } = reckon(sums);
  const settled = sums.findIndex(({ part }) => part === "change");
  const largest = sums.reduce((most, sum) => (isCaptioned(sum) ? Math.max(most, Math.abs(sum.mils)) : most), 0);
  const isOnlyAmount = new Set(sums.map(({ mils }) => mils).filter(Boolean)).size === 1;
  // A laboratory's report has totals too, but no money.
  const isBill = namesCurrency(sheet.text) || sums.some(({ part }) => part);
  return sums.flatMap((sum, index) => {
    const { candidate, mils, caption, part } = sum;
    if (mils === 0 || part === "change") return [];
    const evidence = [...(support.get(mils) ?? [])].map((why) => EVIDENCE[why]);
    // What a till prints after the change is a summary of its tax.
    const own = settled >= 0 && index > settled ? caption * 0.75 : Math.max(caption, part === "net" ? 0.2 : 0);
    const standsOut = isOnlyAmount || (isCaptioned(sum) && Math.abs(mils) === largest);
    const doubts = [
      superseded.has(mils) ? 0.55 : 1,
      isBill || caption > 0.8 ? 1 : 0.6,
      sheet.isScanned && evidence.length === 0 ? 0.85 : 1,
    ];
    const score = doubts.reduce((rest, factor) => rest * factor, together(own, ...evidence, standsOut ? 0.25 : 0));
    return [{ candidate, score }];
  });
}
