// Long texts, such as jobs' logs, are cut into parts that overlap.

/** In characters. A text keeps the sizes with which it was first split. */
export type PartSizes = Readonly<{ length: number; overlap: number }>;

export const PART_SIZES: PartSizes = { length: 1_000, overlap: 150 };

/** One window of a text. */
export type TextPart = Readonly<{ index: number; start: number; text: string }>;

/** The end of a text, from `offset` on. */
export type Tail = Readonly<{ text: string; offset: number }>;

/** The window that reaches the end is the last, and empty text has none. */
export const partCount = (characters: number, { length, overlap }: PartSizes): number =>
  characters === 0 ? 0 : Math.max(1, Math.ceil((characters - overlap) / (length - overlap)));

/**
 * Returns parts `from` up to `to`, without splitting a surrogate pair. The tail must start at least one character
 * before the first part.
 */
export function cutParts({ text, offset }: Tail, { length, overlap }: PartSizes, from: number, to: number): TextPart[] {
  const whole = (at: number) => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);
  return Array.from({ length: to - from }, (_, step) => {
    const at = (from + step) * (length - overlap) - offset;
    return { index: from + step, start: offset + whole(at), text: text.slice(whole(at), whole(at + length)) };
  });
}
