import { foldedText, literally } from "../document/words.ts";
import type { FieldDefinition } from "./definition.ts";
import { wordingOf } from "./wording.ts";

/** These may stand between a caption and its value. */
const FILLERS = new Set(
  "no my our your ihre meine votre notre mon is was are of the on in at a an to ist war lautet betragt von der die das den dem am est le la de du d l s".split(
    " ",
  ),
);

const contentWords = (wording: string): string[] => wording.split(" ").filter((word) => word && !FILLERS.has(word));

/** A pack's captions are the same for every document, and compiling them costs more than matching them. */
const compiled = new WeakMap<readonly string[], RegExp>();

function patternOf(captions: readonly string[] = []): RegExp {
  const pattern = compiled.get(captions) ?? compile(captions);
  compiled.set(captions, pattern);
  return pattern;
}

function compile(captions: readonly string[]): RegExp {
  const sources = captions.flatMap((caption) => {
    const [start, end] = [caption.startsWith("*"), caption.endsWith("*")].map((isOpen) => (isOpen ? "[^ ]*" : ""));
    const wording = wordingOf(caption);
    return wording ? [{ wording, source: `${start}${literally(wording)}${end}` }] : [];
  });
  const longestFirst = sources.sort((a, b) => b.wording.length - a.wording.length).map(({ source }) => source);
  return new RegExp(`(?<![^ ])(?:${longestFirst.join("|") || "(?!)"})(?![^ ])`, "gu");
}

/** How strongly a caption announces a value that follows it directly. */
const STRENGTH = { strong: 0.9, weak: 0.72 };

/** The strength of a caption that announces another value. */
export const VETO = -1;

/** Compares the words before a value with a field's captions. */
export class Captions {
  readonly #own: readonly (readonly [RegExp, number])[];
  readonly #others: RegExp;
  readonly #taught: readonly string[];
  readonly #gapMax: number;

  constructor({ type, captions, weakCaptions, otherCaptions }: FieldDefinition, learned: readonly string[] = []) {
    this.#taught = learned;
    this.#own = [
      [patternOf(captions), STRENGTH.strong],
      [patternOf(weakCaptions), STRENGTH.weak],
    ];
    this.#others = patternOf(otherCaptions);
    // Any figure could be an identifier and any word a name, so only a caption that touches them counts.
    this.#gapMax = type === "identifier" || type === "name" ? 0 : 6;
  }

  /** Whether a wording ends with a caption that a correction has taught. Other words must not change its meaning. */
  isTaught(wording: string): boolean {
    const ending = (caption: string) =>
      wording === caption || (caption.includes(" ") && wording.endsWith(` ${caption}`));
    return this.#taught.some(ending);
  }

  /** A correction beside a known caption says that the value was misread, and teaches nothing. */
  isNew(wording: string): boolean {
    return contentWords(wording).length > 0 && this.strengthOf(wording) < STRENGTH.weak;
  }

  /** Like `strengthOf`, for a wording that heads a block of lines. "Customer" does, and "Customer copy" does not. */
  strengthAsHeading(wording: string): number {
    const rest = [...this.#own.map(([pattern]) => pattern), this.#others].reduce(
      (words, pattern) => words.replace(pattern, ""),
      wording,
    );
    return contentWords(rest).length === 0 && !wording.endsWith(" no") ? this.strengthOf(wording) : 0;
  }

  /** How strongly a wording announces the value after it: from 0 to 1, or `VETO`. */
  strengthOf(wording: string): number {
    const others = [...wording.matchAll(this.#others)];
    let best = 0;
    for (const [pattern, strength] of this.#own) {
      for (const { 0: caption, index: start } of wording.matchAll(pattern)) {
        const end = start + caption.length;
        const isWeak = strength === STRENGTH.weak;
        // In a sentence, words well before a strong caption are about something else.
        const isContradicted = others.some(({ 0: other, index }) =>
          index < start
            ? isWeak || contentWords(wording.slice(index + other.length, start)).length === 0
            : index + other.length > end,
        );
        const gap = contentWords(wording.slice(end)).length;
        if (isContradicted || gap > this.#gapMax) continue;
        const extraWords = gap + contentWords(wording.slice(0, start)).length;
        best = Math.max(best, strength * (isWeak ? 0.75 ** extraWords : gap > 0 ? 0.85 - gap * 0.03 : 1));
      }
    }
    return best === 0 && others.length > 0 ? VETO : best;
  }
}

const LOOKALIKES: Readonly<Record<string, string>> = { 0: "o", 1: "l", 5: "s", 8: "b", "!": "l", "]": "l" };

/** Returns a function that respells the words which OCR has misread by one letter as the captions have them. */
export function respeller(captions: readonly string[]): (text: string) => string {
  const words = new Set(captions.flatMap((caption) => foldedText(caption).split(" ")));
  const blanked = (word: string) =>
    word.length < 5 ? [] : Array.from(word, (_, index) => `${word.slice(0, index)}_${word.slice(index + 1)}`);
  const byBlank = new Map([...words].flatMap((word) => blanked(word).map((key) => [key, word] as const)));
  return (text) =>
    text.replace(/[\p{L}\d][\p{L}\d!\]]{2,30}/gu, (written) => {
      const word = foldedText(written.replace(/[0158!\]]/g, (sign) => LOOKALIKES[sign] ?? sign));
      if (!/\p{L}{2}/u.test(written)) return written;
      if (words.has(word)) return word;
      return (
        blanked(word)
          .map((key) => byBlank.get(key))
          .find(Boolean) ?? written
      );
    });
}
