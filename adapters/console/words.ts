import type { Notation } from "../../domain/kernel/job/remarks.ts";

/** Turns a name such as `needs-password` or `JobRetryScheduled` into ordinary words. */
export function inWords(name: string): string {
  const words = name.replaceAll("-", " ").replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Shortens hashes and UUIDs to their last eight characters. */
export const shortened = (path: string): string => path.replace(/[0-9a-f][0-9a-f-]{23,}([0-9a-f]{8})/g, "…$1");

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const momentOf = (at: string | number): string => MOMENT.format(new Date(at));

export const NOTATION: Notation = { path: shortened, moment: momentOf };

export const confidenceText = (confidence: number): string => `${Math.round(confidence * 100)}% confidence`;
