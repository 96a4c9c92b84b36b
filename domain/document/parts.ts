import type { Span } from "./labels.ts";

/** In characters. A document keeps the sizes with which it was chunked. */
export type PartSizes = Readonly<{ length: number; overlap: number }>;

export const PART_SIZES: PartSizes = { length: 1_000, overlap: 150 };

const splitsSurrogatePair = (text: string, offset: number): boolean => (text.codePointAt(offset - 1) ?? 0) > 0xffff;

/** Overlapping windows over the text. The one that reaches the end is the last, and empty text has none. */
export function partSpans(text: string, { length, overlap }: PartSizes): readonly Span[] {
  const whole = (offset: number) => (splitsSurrogatePair(text, offset) ? offset + 1 : offset);
  const count = text.length === 0 ? 0 : Math.max(1, Math.ceil((text.length - overlap) / (length - overlap)));
  return Array.from({ length: count }, (_, index) => {
    const start = index * (length - overlap);
    return [whole(start), whole(Math.min(text.length, start + length))];
  });
}

/** Counts from 1. A text without pages has none. */
export const pageAt = (pageStarts: readonly number[], offset: number): number | undefined =>
  pageStarts.findLastIndex((start) => start <= offset) + 1 || undefined;
