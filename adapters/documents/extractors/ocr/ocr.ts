import { boxAround, type Point, rotated } from "../boxes.ts";
import type { Box, BoxedLine } from "../reader.ts";
import { settleAccents } from "./accents.ts";
import { type Bitmap, edit, toBitmap } from "./bitmap.ts";
import { type Reading, readingOf } from "./reading.ts";
import { runTesseract } from "./tesseract.ts";

/**
 * Tesseract reads with its first language, and tries the others only on words that it is unsure of. So the first must
 * have the page's letters: English confidently reads "für" as "fur". French has the smallest and fastest network, and
 * reads English well too. The other languages take a third of the time, and add almost nothing on a clean page.
 */
const latin = { first: "fra", all: "fra+eng+deu" };
const german = { first: "deu", all: "deu+fra+eng" };

const layout = { tessedit_pageseg_mode: "3", rotateAuto: true };
/** Sauvola's threshold follows shadows and keeps pale print. Otsu's copes better with very large or white letters. */
const localThreshold = {
  ...layout,
  thresholding_method: "2",
  thresholding_window_size: "1",
  thresholding_kfactor: "0.2",
};
const globalThreshold = layout;
/**
 * Straightening a page needs a second layout analysis. A page that slopes by less than 2 degrees reads as well without
 * it.
 */
const unstraightened = { ...localThreshold, rotateAuto: false };
const slopeMax = 0.035;

type Attempt = Readonly<{ turn: number; languages: string; settings: object }>;

type Pass = Reading & Readonly<{ hasDoubtfulAccents: boolean }>;

export type Ocr = ReturnType<typeof createOcr>;

/**
 * Reads the pictures of one document. Each starts with the language of the previous one. A photo without text gives no
 * lines.
 */
export function createOcr() {
  let languages = latin.first;

  async function readBest(bitmap: Bitmap, attempts: readonly Omit<Attempt, "languages">[]): Promise<BoxedLine[]> {
    if (Math.min(bitmap.width, bitmap.height) < 12) return [];
    let best: (Pass & { attempt: Attempt }) | undefined;
    for (const attempt of attempts.map((each) => ({ ...each, languages }))) {
      const reading = await read(bitmap, attempt);
      if (!best || reading.sureLetters > best.sureLetters) best = { ...reading, attempt };
      if (isConvincing(best)) break;
    }
    if (!best || !isText(best)) return [];
    const { first, all } = isGerman(best) ? german : latin;
    const used = best.attempt.languages;
    const suffices = used === all || (used === first && isClean(best));
    const careful = { ...best.attempt, languages: all, settings: { ...best.attempt.settings, ...layout } };
    const final = suffices ? best : await read(bitmap, careful);
    languages = isClean(final) ? first : all;
    return final.lines;
  }

  return {
    /** A scan or photograph, which may be any way up. */
    readPage: (bitmap: Bitmap) =>
      readBest(bitmap, [
        ...([latin.first, german.first].includes(languages) ? [{ turn: 0, settings: unstraightened }] : []),
        // Tesseract itself straightens up to about 8 degrees.
        ...[0, 180, 90, 270, 15, -15].map((turn) => ({ turn, settings: localThreshold })),
        { turn: 0, settings: globalThreshold },
      ]),
    /** A picture that an author placed on a page. Most hold no text, so it gets a single try. */
    readFigure: (bitmap: Bitmap) => readBest(bitmap, [{ turn: 0, settings: globalThreshold }]),
  };
}

async function read(shown: Bitmap, { turn, languages, settings }: Attempt): Promise<Pass> {
  const turned = turn === 0 ? shown : await toBitmap(edit(shown).rotate(turn, { background: "white" }));
  const blocks = await runTesseract(turned, languages, settings);
  const hasDoubtfulAccents = languages === latin.first && !(await settleAccents(blocks, turned));
  const reading = readingOf(blocks, turned);

  const pointAsShown = (x: number, y: number): Point => {
    const [across, down] = rotated([(x - 0.5) * turned.width, (y - 0.5) * turned.height], (-turn * Math.PI) / 180);
    return [across + shown.width / 2, down + shown.height / 2];
  };
  const boxAsShown = ({ x, y, w, h }: Box): Box =>
    boxAround(
      [x, x + w].flatMap((side) => [pointAsShown(side, y), pointAsShown(side, y + h)]),
      shown,
    );
  return {
    ...reading,
    hasDoubtfulAccents,
    lines: reading.lines.map((line) => ({ ...line, box: boxAsShown(line.box) })),
  };
}

const isConvincing = ({ sureLetters, letters }: Reading) => sureLetters >= 12 && sureLetters > letters / 2;

const isClean = (reading: Pass) =>
  reading.doubtedLetters <= reading.letters / 20 && Math.abs(reading.slope) < slopeMax && !reading.hasDoubtfulAccents;

const isText = ({ sureLetters, letters }: Reading) =>
  sureLetters >= 20 || (sureLetters >= 4 && sureLetters > letters / 3);

/** By letters and words that English and French lack. A German name in an English letter is too little. */
function isGerman(reading: Reading): boolean {
  const words = wordsOf(reading);
  const telling = words.filter((word) =>
    /[äöüß]|^(?:und|der|das|den|mit|von|ist|nicht|wir|sie|eine?|zu[mr]?)$/i.test(word),
  );
  return telling.length > words.length / 30;
}

const wordsOf = ({ lines }: Reading): string[] => lines.flatMap(({ text }) => text.split(" "));
