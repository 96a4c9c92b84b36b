import { boxAround, type Point, rotated } from "../boxes.ts";
import type { Box, BoxedLine } from "../reader.ts";
import { type Bitmap, edit, toBitmap } from "./bitmap.ts";
import { type Reading, readingOf } from "./reading.ts";
import { runTesseract } from "./tesseract.ts";

/**
 * Tesseract reads with its first language, and asks the others only about words that it doubts. So the first must
 * have the page's letters: English is sure that "für" is "fur". French has the smallest and fastest network, and
 * reads English as well.
 */
const languageOrders = { latin: "fra+eng+deu", german: "deu+fra+eng" };

const layout = { tessedit_pageseg_mode: "3", rotateAuto: true };
/** Sauvola's threshold follows shadows and keeps pale print. Otsu's copes better with very large or white letters. */
const localThreshold = {
  ...layout,
  thresholding_method: "2",
  thresholding_window_size: "1",
  thresholding_kfactor: "0.2",
};
const globalThreshold = layout;

type Attempt = Readonly<{ turn: number; languages: string; settings: object }>;

export type Ocr = ReturnType<typeof createOcr>;

/** Reads the pictures of one document, each starting in the language of the one before. A photo gives no lines. */
export function createOcr() {
  let languages = languageOrders.latin;

  async function readBest(bitmap: Bitmap, attempts: readonly Omit<Attempt, "languages">[]): Promise<BoxedLine[]> {
    if (Math.min(bitmap.width, bitmap.height) < 12) return [];
    let best: (Reading & { attempt: Attempt }) | undefined;
    for (const attempt of attempts.map((each) => ({ ...each, languages }))) {
      const reading = await read(bitmap, attempt);
      if (!best || reading.sureLetters > best.sureLetters) best = { ...reading, attempt };
      if (isConvincing(best)) break;
    }
    if (!best || !isText(best)) return [];
    languages = isGerman(best) ? languageOrders.german : languageOrders.latin;
    const deservesRereading = languages === languageOrders.german && best.attempt.languages !== languages;
    return (deservesRereading ? await read(bitmap, { ...best.attempt, languages }) : best).lines;
  }

  return {
    /** A scan or photograph, which may be any way up. */
    readPage: (bitmap: Bitmap) =>
      readBest(bitmap, [
        // Tesseract itself straightens up to about 8 degrees.
        ...[0, 180, 90, 270, 15, -15].map((turn) => ({ turn, settings: localThreshold })),
        { turn: 0, settings: globalThreshold },
      ]),
    /** A picture that an author placed on a page. Most hold no text, so it gets a single try. */
    readFigure: (bitmap: Bitmap) => readBest(bitmap, [{ turn: 0, settings: globalThreshold }]),
  };
}

async function read(shown: Bitmap, { turn, languages, settings }: Attempt): Promise<Reading> {
  const turned = turn === 0 ? shown : await toBitmap(edit(shown).rotate(turn, { background: "white" }));
  const reading = readingOf(await runTesseract(turned, languages, settings), turned);

  const pointAsShown = (x: number, y: number): Point => {
    const [across, down] = rotated([(x - 0.5) * turned.width, (y - 0.5) * turned.height], (-turn * Math.PI) / 180);
    return [across + shown.width / 2, down + shown.height / 2];
  };
  const boxAsShown = ({ x, y, w, h }: Box): Box =>
    boxAround(
      [x, x + w].flatMap((side) => [pointAsShown(side, y), pointAsShown(side, y + h)]),
      shown,
    );
  return { ...reading, lines: reading.lines.map((line) => ({ ...line, box: boxAsShown(line.box) })) };
}

const isConvincing = ({ sureLetters, letters }: Reading) => sureLetters >= 12 && sureLetters > letters / 2;

const isText = ({ sureLetters, letters }: Reading) =>
  sureLetters >= 20 || (sureLetters >= 4 && sureLetters > letters / 3);

/** By letters and words that English and French lack. A German name in an English letter is too little. */
function isGerman({ lines }: Reading): boolean {
  const words = lines.flatMap(({ text }) => text.split(" "));
  const german = words.filter((word) =>
    /[äöüß]|^(?:und|der|das|den|mit|von|ist|nicht|wir|sie|eine?|zu[mr]?)$/i.test(word),
  );
  return german.length > words.length / 30;
}
