import { z } from "zod";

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
  "Give a field's name, or NAME=VALUE. Dates and amounts also take <, <=, > and >=, as in date>=2027-03 or total<99.50 EUR";

/** Returns undefined for a filter that no value could pass. */
export function conditionOf(filter: string): Condition | undefined {
  const [, name, sign, text = ""] = /^([a-z]+(?:-[a-z]+)*) ?(?:([<>]=?|=) ?(.*))?$/.exec(filter) ?? [];
  if (!name || !sign) return name ? { name } : undefined;
  const [, amount, currency] = /^(-?\d{1,15}(?:\.\d{1,3})?)(?: ?([A-Z]{3}))?$/.exec(text) ?? [];
  const values = {
    ...(sign === "=" && /[\p{L}\p{N}]/u.test(text) && { text }),
    ...(isPeriod(text) && { period: text }),
    ...(amount && { amount }),
    ...(currency && { currency }),
  };
  return Object.keys(values).length > 0 ? { name, comparison: sign as Comparison, ...values } : undefined;
}
