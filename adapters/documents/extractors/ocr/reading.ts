import type { Block, Line, Word } from "tesseract.js";
import { union } from "../../../../domain/documents/document/box.ts";
import { boxAround, type Size, sharedHeight } from "../boxes.ts";
import type { Box, BoxedLine } from "../reader.ts";

/** The legible lines of one OCR pass, and counts of its confident, doubtful and total letters. */
export type Reading = Readonly<{
  lines: BoxedLine[];
  sureLetters: number;
  doubtedLetters: number;
  letters: number;
  /** How far its lines fall for each pixel to the right. */
  slope: number;
}>;

const lettersOf = (words: readonly Word[]) =>
  words.reduce((sum, { text }) => sum + text.replace(/[^\p{L}\p{N}]/gu, "").length, 0);

export const isDoubted = (word: Word) => word.confidence < 75;
// Texture and scratches are often read as a letter or two, with great confidence.
const isSure = (word: Word) => !isDoubted(word) && lettersOf([word]) >= 3;
// Tesseract doubts whatever is not in its dictionary, such as an id or a web address, but noise is rarely so long.
const isLong = (word: Word) => lettersOf([word]) >= 9;
const isLegible = ({ words, confidence }: Line) =>
  words.some(isSure) || words.some(isLong) || (confidence >= 50 && lettersOf(words) > 1);

export function readingOf(blocks: readonly Block[], size: Size): Reading {
  const seen = blocks.flatMap((block) => block.paragraphs.flatMap((each) => each.lines));
  const slope = slopeOf(seen.filter(isLegible));
  const lines: BoxedLine[] = [];
  for (const block of blocks) {
    const found = linesOf(block, size);
    const isFigures = found.every(({ text }) => /^\S{0,3} ?[\d.,]*\d ?\S{0,3}$/.test(text));
    for (const line of found)
      if (!isFigures || !appendToRow(lines, line, (slope * size.width) / size.height)) lines.push(line);
  }
  const words = seen.flatMap((line) => line.words);
  return {
    lines,
    sureLetters: lettersOf(words.filter(isSure)),
    doubtedLetters: lettersOf(words.filter(isDoubted)),
    letters: lettersOf(words),
    slope,
  };
}

function slopeOf(lines: readonly Line[]): number {
  const fall = lines.reduce((sum, { baseline: { y0, y1 } }) => sum + y1 - y0, 0);
  return fall / (lines.reduce((sum, { baseline: { x0, x1 } }) => sum + x1 - x0, 0) || 1);
}

const linesOf = (block: Block, size: Size): BoxedLine[] =>
  block.paragraphs.flatMap((paragraph) =>
    paragraph.lines.filter(isLegible).map(({ text, bbox: { x0, y0, x1, y1 } }, index) => ({
      text: text.trim(),
      box: boxAround(
        [
          [x0, y0],
          [x1, y1],
        ],
        size,
      ),
      startsParagraph: index === 0,
    })),
  );

/** Tesseract takes a table's column of amounts for a column of text. This puts an amount back beside its label. */
function appendToRow(lines: BoxedLine[], amount: BoxedLine, slope: number): boolean {
  const level = (box: Box): Box => ({ ...box, y: box.y - slope * (box.x + box.w / 2) });
  const index = lines.findLastIndex(
    ({ box }) => box.x < amount.box.x && sharedHeight(level(box), level(amount.box)) > amount.box.h / 2,
  );
  const row = lines[index];
  if (row) lines[index] = { ...row, text: `${row.text}\t${amount.text}`, box: union([row.box, amount.box]) };
  return row !== undefined;
}
