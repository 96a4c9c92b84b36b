import type { Block, Line as FoundLine, Word } from "tesseract.js";
import type { Box, BoxedLine } from "../reader.ts";
import { type Bitmap, edit, toBitmap } from "./bitmap.ts";
import { runTesseract } from "./tesseract.ts";

type Turn = 0 | 90 | 180 | 270;
type Reading = Readonly<{ lines: BoxedLine[]; sureLetters: number; letters: number }>;

const page = { tessedit_pageseg_mode: "3", rotateAuto: true };

/** Reads a picture of text, whichever way up it is. A picture of anything else gives no lines. */
export async function recognise(bitmap: Bitmap): Promise<BoxedLine[]> {
  if (Math.min(bitmap.width, bitmap.height) < 12) return [];
  let best = await read(bitmap, 0, page);
  for (const turn of [180, 90, 270] as const) {
    if (isConvincing(best)) break;
    const reading = await read(bitmap, turn, page);
    if (reading.sureLetters > best.sureLetters) best = reading;
  }
  return isText(best) ? best.lines : [];
}

const isConvincing = ({ sureLetters, letters }: Reading) => sureLetters >= 12 && sureLetters > letters / 2;
const isText = ({ sureLetters, letters }: Reading) =>
  sureLetters >= 20 || (sureLetters >= 4 && sureLetters > letters / 3);

const lettersOf = (words: readonly Word[]) =>
  words.reduce((sum, { text }) => sum + text.replace(/[^\p{L}\p{N}]/gu, "").length, 0);
const isSure = (word: Word) => word.confidence >= 75 && lettersOf([word]) >= 3;
const isLegible = (line: FoundLine) => line.words.some(isSure) || (line.confidence >= 55 && lettersOf(line.words) > 1);

async function read(upright: Bitmap, turn: Turn, settings: object): Promise<Reading> {
  const bitmap = turn === 0 ? upright : await toBitmap(edit(upright).rotate(turn));
  const blocks: Block[] = await runTesseract(bitmap, settings);
  const paragraphs = blocks.flatMap((block) => block.paragraphs);
  const words = paragraphs.flatMap(({ lines }) => lines.flatMap((line) => line.words));
  const lines = paragraphs.flatMap((paragraph) =>
    paragraph.lines.filter(isLegible).map(({ text, bbox: { x0, y0, x1, y1 } }, index) => {
      const { width, height } = bitmap;
      const box = { x: x0 / width, y: y0 / height, w: (x1 - x0) / width, h: (y1 - y0) / height };
      return { text, box: turnedBack(box, turn), startsParagraph: index === 0 };
    }),
  );
  return { lines, sureLetters: lettersOf(words.filter(isSure)), letters: lettersOf(words) };
}

function turnedBack(box: Box, degrees: number): Box {
  return degrees === 0 ? box : turnedBack({ x: box.y, y: 1 - box.x - box.w, w: box.h, h: box.w }, degrees - 90);
}
