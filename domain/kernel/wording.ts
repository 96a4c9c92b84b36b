/** Replaces newlines and tabs with spaces, so that a user's text cannot fake extra lines of output. */
export const oneLine = (text: string): string => text.replace(/[\n\t]/g, " ");

/** Formats a count with a regular noun, as in "1 job" or "1,200 jobs". */
export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
