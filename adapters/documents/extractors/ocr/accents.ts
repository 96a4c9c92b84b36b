import type { Bbox, Block, Line } from "tesseract.js";
import { foldedText } from "../../../../domain/documents/document/words.ts";
import { type Bitmap, edit, toBitmap } from "./bitmap.ts";
import { isDoubted } from "./reading.ts";
import { runTesseract } from "./tesseract.ts";

const singleWord = { tessedit_pageseg_mode: "8" };
const margin = 4;
/**
 * The confidence by which English must win. It has few accents, and is nearly as sure of "naive" as French is of
 * "naïve".
 */
const leadMin = 2;

const has = (lines: readonly Line[], word: RegExp): boolean =>
  lines.some(({ words }) => words.some(({ text }) => word.test(text)));

const isEnglish = (paragraph: readonly Line[]): boolean =>
  has(paragraph, /^(?:the|and|of|to|is|for)$/) && !has(paragraph, /^(?:les?|la|une?|et|est|pour|[nv]ous)$/);

/** Only lower-case words count, because names keep their accents in any language. */
const isAccented = (word: string): boolean => /^[a-z]*[à-ÿ]/.test(word);

function cutOut(page: Bitmap, { x0, y0, x1, y1 }: Bbox): Promise<Bitmap> {
  const word = edit(page).extract({ left: x0, top: y0, width: x1 - x0, height: y1 - y0 });
  return toBitmap(word.extend({ top: margin, bottom: margin, left: margin, right: margin, background: "white" }));
}

const isWithin = ({ x0, y0, x1, y1 }: Bbox, { width, height }: Bitmap): boolean =>
  x0 >= 0 && x0 < x1 && x1 <= width && y0 >= 0 && y0 < y1 && y1 <= height;

/**
 * The French model can confidently read an English "a" under a speck as "à". So the English model reads such words
 * again, and the more confident reading is written into the blocks. Returns false if the two differ by more than
 * accents.
 */
export async function settleAccents(blocks: readonly Block[], page: Bitmap): Promise<boolean> {
  const paragraphs = blocks.flatMap((block) => block.paragraphs.map(({ lines }) => lines));
  for (const line of paragraphs.filter(isEnglish).flat()) {
    for (const word of line.words.filter((one) => isAccented(one.text) && !isDoubted(one))) {
      if (!isWithin(word.bbox, page)) return false;
      const [block] = await runTesseract(await cutOut(page, word.bbox), "eng", singleWord);
      const english = block?.paragraphs[0]?.lines[0]?.words[0];
      if (!english || foldedText(english.text) !== foldedText(word.text)) return false;
      if (english.confidence >= word.confidence + leadMin) word.text = english.text;
      line.text = line.words.map(({ text }) => text).join(" ");
    }
  }
  return true;
}
