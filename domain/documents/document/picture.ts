import { PART_SIZES } from "../../kernel/text-parts.ts";

/** What a model sees in a picture that has no text. Search finds it by its caption. */
export type Picture = Readonly<{
  model: string;
  caption: string;
  /** Likeliest first. A model that writes captions gives none. */
  labels: readonly Readonly<{ name: string; confidence: number }>[];
}>;

/** One line that can be stored, and that fits one part. */
export const captionOf = (said: string): string =>
  said
    .normalize()
    .replace(/[\s\p{Control}]+/gu, " ")
    .trim()
    .slice(0, PART_SIZES.length)
    .toWellFormed();
