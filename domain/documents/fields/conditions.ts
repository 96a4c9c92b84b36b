import { z } from "zod";
import { DECIMALS } from "./currencies.ts";
import type { FieldType } from "./definition.ts";

export const isPeriod = (given: string): boolean =>
  /^\d{4}(?:-(?:0[1-9]|1[0-2]))?$/.test(given) || z.iso.date().safeParse(given).success;

export type Comparison = "=" | "<" | "<=" | ">" | ">=";

/**
 * A filter on one field. Without a `comparison`, the field only has to have a value. `2027` is a text, a period and an
 * amount, so the field's type decides which of them is compared.
 */
export type Condition = Readonly<{
  name: string;
  comparison?: Comparison;
  text?: string;
  period?: string;
  amount?: string;
  currency?: string;
}>;

export const CONDITION_RULE =
  "Give a field's name in lower case, or NAME=VALUE. Dates and amounts also take <, <=, > and >=, as in date>=2027-03 or total<1200.50 EUR";

/** How a condition on a field of each type is written. */
export const CONDITION_FORMS: Readonly<Record<FieldType, string>> = {
  date: "a date. Give a day, month or year, such as 2027-03-05, 2027-03 or 2027",
  amount: "an amount. Give one such as 1200.50 or 1200.50 EUR, without separators for thousands",
  identifier: "an identifier, which only = compares",
  iban: "an IBAN, which only = compares",
  name: "a name, which only = compares",
};

/** The types of field that a condition can be compared with. */
export const typesSuiting = ({ text, period, amount }: Condition): readonly FieldType[] => [
  ...(text ? (["identifier", "iban", "name"] as const) : []),
  ...(period ? (["date"] as const) : []),
  ...(amount ? (["amount"] as const) : []),
];

/** Returns undefined for a filter that no value could pass. */
export function conditionOf(filter: string): Condition | undefined {
  const [, name, sign, text = ""] = /^([a-z]+(?:-[a-z]+)*) ?(?:([<>]=?|=) ?(?! ?[<=>])(.*))?$/.exec(filter) ?? [];
  if (!name || !sign) return name ? { name } : undefined;
  const [, number, decimals = "", currency] = /^(-?\d{1,15}(?:\.(\d+))?)(?: ?([A-Z]{3}))?$/.exec(text) ?? [];
  // To a German, 1.000 is a thousand.
  const amount = decimals.length <= Math.max(2, DECIMALS[currency ?? ""] ?? 0) ? number : undefined;
  const values = {
    ...(sign === "=" && /[\p{L}\p{N}]/u.test(text) && { text }),
    ...(isPeriod(text) && { period: text }),
    ...(amount && { amount }),
    ...(amount && currency && { currency }),
  };
  return Object.keys(values).length > 0 ? { name, comparison: sign as Comparison, ...values } : undefined;
}
