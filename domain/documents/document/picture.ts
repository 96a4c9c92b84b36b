import { PART_SIZES } from "../../kernel/text-parts.ts";

/** A model's description of a picture. Search finds the picture by its caption. */
export type Picture = Readonly<{
  model: string;
  caption: string;
  /** What the picture may show, likeliest first. The list is empty for a model that writes captions. */
  labels: readonly Readonly<{ name: string; confidence: number }>[];
}>;

/** Cleans a model's caption into one line that can be stored and that fits in one part. */
export const captionOf = (said: string): string =>
  said
    .normalize()
    .replace(/[\s\p{Control}]+/gu, " ")
    .trim()
    .slice(0, PART_SIZES.length)
    .toWellFormed();
