// A scanner's own OCR, or a font with a wrong map to Unicode, can leave a text layer that has little to do with the page.
import type { Line } from "../reader.ts";

// Shares of a page's words. Without a scan beneath, odd words are more likely code or formulas than a fault.
const junkOnScanMin = 0.15;
const junkMin = 0.85;
const oddWordsMin = 3;
/** Enough to judge a page by. */
const linesMax = 40;

/** Figures, references and addresses say nothing about a text's quality. */
const neutral =
  /^[\p{Lu}\d.,:/+%'’()–-]*\d[\p{Lu}\d.,:/+%'’()–-]*$|^\d[\d.,]*\p{L}{1,3}$|^[\w.+-]+@[\w.-]+$|^(?:https?:|www\.)|^(.)\1*$(?<!\p{L})/u;
const wellFormed = /^(?:(?:\p{Lu}\p{Ll}+){1,3}|\p{Lu}+s?|\p{Ll}+(?:\p{Lu}\p{Ll}{2,})*|GmbH)$/u;
/** No vowel where one must be, a lone letter, or words without the spaces between them. */
const unpronounceable = /\p{L}{28}|q[b-df-hj-np-tv-z]|^[b-df-hj-np-tv-xz]{5,}$|^[b-hj-np-tv-xz]$/iu;
/** OCR does not read these, so it could only make them worse. */
const otherScript = /[^\p{sc=Latin}\P{L}]/u;

const wordsOf = (lines: readonly Line[]): string[] =>
  lines
    .flatMap(({ text }) => text.normalize("NFKC").split(/\s+/))
    .map((word) =>
      word
        .slice(0, 40)
        .replace("()", "")
        .replace(/^[(["'„“‘«¿¡]+|[)\]"'“”’».,:;!?*]+$/g, ""),
    )
    .filter((word) => !neutral.test(word) && word !== "");

const oddShareOf = (words: readonly string[]): number => words.filter(isOdd).length / (words.length || 1);

const hasFormulas = (lines: readonly Line[]): boolean => lines.some(({ text }) => / [=∈→≤≥−] /.test(text));

function isOdd(word: string): boolean {
  if (otherScript.test(word)) return false;
  const parts = word.split(/[-‐–—/'’.&_:]/).filter(Boolean);
  return unpronounceable.test(word) || !parts.every((part) => wellFormed.test(part) || /^\d+$/.test(part));
}

export async function isJunk(lines: readonly Line[], isScan: () => Promise<boolean>): Promise<boolean> {
  const words = wordsOf(lines.slice(0, linesMax));
  const longer = words.filter((word) => word.length > 2);
  const exceeds = (some: readonly string[], shareMin: number) =>
    oddShareOf(some) >= Math.max(shareMin, oddWordsMin / some.length);
  return exceeds(words, junkOnScanMin) && ((exceeds(longer, junkMin) && !hasFormulas(lines)) || isScan());
}

/** OCR leaves out what it cannot read, so a smaller share of odd words is not enough. It must also find more sound ones. */
export function readsBetter(read: readonly Line[], layer: readonly Line[]): boolean {
  const [words, layerWords] = [wordsOf(read), wordsOf(layer)];
  const soundLetters = (some: readonly string[]) =>
    some.filter((word) => word.length > 2 && !isOdd(word)).join("").length;
  return oddShareOf(words) < oddShareOf(layerWords) / 2 && soundLetters(words) > soundLetters(layerWords);
}
