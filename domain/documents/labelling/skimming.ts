// The encoder accounts for nearly all of the cost of labelling. These rules choose the words that it can skip.
import type { Encoder } from "./encoder.ts";
import type { Word } from "./words.ts";

/** Words kept on each side of a name, as many as the role head uses. With three, organisations in prose are missed. */
const REACH_WORDS = 4;
/** An address may begin well before its first capital: `14 bis, boulevard du général de Gaulle`. */
const HOUSE_NUMBER_REACH_WORDS = 8;
/** Skipping fewer words is not worth it, since a doubtful word makes the encoder read the sentence again. */
const SKIPPED_WORDS_MIN = 3;

const CALENDAR = new Set(
  "I January February March April May June July August September October November December Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(
    " ",
  ),
);

/** Everyday words that the vocabulary, which comes from Wikipedia, has met more often with a capital. */
const OPENERS = new Set("i a my our your you we please thank thanks let he she it there this however".split(" "));

/** Capitals are a reliable sign of names only in a sentence that starts with a capital and ends with punctuation. */
const isProse = (sentence: readonly Word[]): boolean =>
  sentence.length >= 5 && /^\p{Lu}/u.test(sentence[0]?.text ?? "") && /^[.!?]/.test(sentence.at(-1)?.text ?? "");

/**
 * Whether a capital suggests a name. That excludes common words that start a sentence, days, months and reference
 * numbers.
 */
function hasTellingCapital(text: string, index: number, labeller: Encoder): boolean {
  if (index > 0) return /\p{Lu}|\p{Lo}/u.test(text) && !CALENDAR.has(text) && !/\d{3}/.test(text);
  const rank = (word: string) => labeller.idOf(word) ?? Number.POSITIVE_INFINITY;
  const lower = text.toLowerCase();
  return rank(lower) >= rank(text) && !OPENERS.has(lower);
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Such as `john`, which the vocabulary has only as `John`. */
export const lacksItsCapital = (text: string, labeller: Encoder): boolean =>
  labeller.idOf(text) === undefined && labeller.idOf(capitalised(text)) !== undefined;

export const mayHoldName = (sentence: readonly Word[], labeller: Encoder): boolean =>
  !isProse(sentence) || sentence.some(({ text }, index) => hasTellingCapital(text, index, labeller));

/** Drops the words that are far from any name. The final punctuation stays, to separate the sentence from the next. */
export function nearNames<Each extends Word>(sentence: readonly Each[], labeller: Encoder): readonly Each[] {
  if (!isProse(sentence)) return sentence;
  const names = sentence.map(
    ({ text }, index) => lacksItsCapital(text, labeller) || hasTellingCapital(text, index, labeller),
  );
  const anchors = sentence.map(
    ({ text }, index) =>
      names[index] || (/^\d/.test(text) && names.slice(index, index + HOUSE_NUMBER_REACH_WORDS).includes(true)),
  );
  const isNear = (index: number) =>
    anchors.slice(Math.max(0, index - REACH_WORDS), index + REACH_WORDS + 1).includes(true);
  const near = sentence.filter((_, index) => isNear(index) || index === sentence.length - 1);
  return sentence.length - near.length < SKIPPED_WORDS_MIN ? sentence : near;
}
