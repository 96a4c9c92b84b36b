/** For a name that must not pass for more than one line. */
export const oneLine = (text: string): string => text.replace(/[\n\t]/g, " ");

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
