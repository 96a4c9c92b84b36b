// Repairs text that looks right and extracts wrongly: "BBoolldd", "M¨uller" and "s p a c e d".
import { type Cell, cellGap, cellOf, isLevel, Neighbours, type TextRun, type Viewport } from "./cells.ts";
import type { Glyph } from "./glyphs.ts";

type Placed = Cell & Readonly<{ glyph: Glyph }>;

/** Accents that are characters of their own, each before its combining form. */
const combining = new Map(
  "¨\u0308 ´\u0301 ˊ\u0301 `\u0300 ˋ\u0300 ˆ\u0302 ^\u0302 ˜\u0303 ~\u0303 ¯\u0304 ˉ\u0304 ˘\u0306 ˙\u0307 ˚\u030a ˝\u030b ˇ\u030c ¸\u0327 ˛\u0328"
    .split(" ")
    .map((pair) => [pair.charAt(0), pair.charAt(1)]),
);
/** Formulas use the other accents too, so those count only within a word. */
const looseAccent =
  /[¨´¸˝˛]|\p{sc=Latin}[`^~¯ˆ-ˋ˘-˜\p{Mn}] ?\p{sc=Latin}|[`ˆ-ˋ˘-˜\p{Mn}]\p{sc=Latin}[a-z]|[a-z]{2}[`ˆ-ˋ˘-˜]/u;
const spacedLetters = /(?<!\S)(?:\p{L} ){4}\p{L}(?!\S)/u;

// In multiples of the font size.
const letterGapMin = 0.1;
const overprintMax = 0.15;

/** Placing each glyph takes a second pass over the page, so it is done only if the runs show a sign of trouble. */
export async function repaired(
  runs: readonly TextRun[],
  viewport: Viewport,
  glyphsOf: () => Promise<Glyph[]>,
): Promise<readonly TextRun[]> {
  // Only pdf.js puts text that runs leftwards or downwards in order.
  if (runs.some(({ dir }) => dir !== "ltr") || !isSuspect(runs)) return runs;
  const placed = (await glyphsOf()).map((glyph) => ({ ...cellOf(glyph, viewport), glyph }));
  const kept = withAccentsJoined(withoutOverprints(placed));
  const joined = spacedOut(kept);
  if (kept.length === placed.length && joined.size === 0) return runs;
  return kept.flatMap((cell, index) => {
    const [before, next] = [kept[index - 1], kept[index + 1]];
    const run = { ...cell.glyph, str: cell.text, ...(next && joined.has(next) && { width: next.start - cell.start }) };
    const isSpaced = cell.glyph.followsSpace && !joined.has(cell) && before && gapBetween(before, cell) > 0.03;
    return isSpaced ? [{ ...run, str: " " }, run] : [run];
  });
}

function isSuspect(runs: readonly TextRun[]): boolean {
  const written = runs.filter(({ str }) => str.trim());
  const lastByText = new Map<string, TextRun>();
  const hasOverlap = written.some((run, index) => {
    const [before, twin] = [written[index - 1], lastByText.get(run.str)];
    lastByText.set(run.str, run);
    const repeats = before?.str.includes(run.str.charAt(0)) && startsWithin(run, before);
    return /[\p{L}\d]/u.test(run.str) && (repeats || (twin && startsWithin(run, twin)));
  });
  return (
    hasOverlap ||
    looseAccent.test(runs.map(({ str }) => str).join("")) ||
    written.some(({ str }) => spacedLetters.test(str)) ||
    // Letters that are far apart are each a run.
    written.some((_, index) => isSpacedWord(written.slice(index, index + 5)))
  );
}

const isSpacedWord = (runs: readonly TextRun[]): boolean =>
  runs.length === 5 &&
  runs.every(({ str, transform }) => str.length === 1 && /\p{L}/u.test(str) && transform[5] === runs[0]?.transform[5]);

function startsWithin({ transform: [, , , , x = 0, y = 0] }: TextRun, { transform, width }: TextRun): boolean {
  const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = transform;
  const [unit, margin] = [Math.hypot(a, b), Math.hypot(c, d) * overprintMax];
  const [along, across] = [((x - e) * a + (y - f) * b) / unit, ((y - f) * a - (x - e) * b) / unit];
  return Math.abs(across) < margin && along > -margin && along < width - margin;
}

/**
 * Bold and shadows are faked by drawing each glyph, word or line again. A word that is printed over another one keeps
 * the letters that the two have in common.
 */
function withoutOverprints(glyphs: readonly Placed[]): Placed[] {
  const pieces = new Map<number, Placed[]>();
  for (const [index, cell] of glyphs.entries()) {
    const before = glyphs[index - 1];
    if (before?.glyph.piece === cell.glyph.piece && isCopy(before, cell)) continue;
    const piece = pieces.get(cell.glyph.piece);
    if (piece) piece.push(cell);
    else pieces.set(cell.glyph.piece, [cell]);
  }
  const drawn = new Neighbours<Placed>();
  return [...pieces.values()].flatMap((piece) => {
    if (piece.every((cell) => drawn.of(cell).some((other) => isCopy(other, cell)))) return [];
    for (const cell of piece) drawn.add(cell);
    return piece;
  });
}

const isCopy = (a: Cell, b: Cell): boolean =>
  a.text === b.text &&
  Math.abs(a.start - b.start) < Math.min(a.size * overprintMax, (a.end - a.start) * 0.6) &&
  Math.abs(a.baseline - b.baseline) < a.size * overprintMax;

/** TeX and some printer drivers draw an accent as a glyph of its own, before or after its letter. */
function withAccentsJoined(glyphs: readonly Placed[]): Placed[] {
  const copies = glyphs.map((cell) => ({ ...cell }));
  const letters = new Neighbours<(typeof copies)[number]>();
  const markOf = ({ text }: Cell) => combining.get(text) ?? /^ ?(\p{Mn})$/u.exec(text)?.[1];
  for (const cell of copies) if (/^\p{L}$/u.test(cell.text) && !markOf(cell)) letters.add(cell);
  return copies.filter((accent) => {
    const mark = markOf(accent);
    // A combining mark has no width, and belongs to the letter that ends where it stands.
    const middle = (accent.start + accent.end) / 2 - accent.size / 50;
    const letter =
      mark && letters.of(accent).find((cell) => isLevel(cell, accent) && cell.start < middle && middle < cell.end);
    if (!letter) return true;
    letter.text = `${letter.text.replace("ı", "i")}${mark}`;
    if (accent.glyph.followsSpace) letter.glyph = { ...letter.glyph, followsSpace: true };
    return false;
  });
}

/** In multiples of the font size. */
const gapBetween = (before: Cell, cell: Cell): number =>
  isLevel(before, cell) && cell.start > before.start ? (cell.start - before.end) / cell.size : Number.POSITIVE_INFINITY;

type Gap = Readonly<{ before: Placed; cell: Placed; width: number }>;

/** The glyphs that continue a word whose letters are set apart. */
function spacedOut(glyphs: readonly Placed[]): Set<Placed> {
  const stretches = stretchesOf(glyphs).map((gaps) => {
    const usual = gaps.map(({ width }) => width).sort((a, b) => a - b)[Math.floor((gaps.length - 1) / 2)] ?? 0;
    const areTyped = gaps.filter(({ cell }) => cell.glyph.followsSpace).length > gaps.length * 0.75;
    const inWords = gaps.filter(
      ({ cell, width }) =>
        width < Math.min(usual * 1.25 + letterGapMin, cellGap) && (areTyped || !cell.glyph.followsSpace),
    );
    const text = gaps.map(({ before }) => before.text).join("") + gaps.at(-1)?.cell.text;
    // "A B C D" may be meant as it is typed. Wider gaps between words show that it is not.
    const isText = /\p{L}{5}/u.test(text) && inWords.length >= 3 && (!areTyped || inWords.length < gaps.length);
    return { usual, areTyped, inWords, isText };
  });
  // Short words and figures are joined only on a page that spaces longer words in the same way.
  const models = stretches.filter(({ isText }) => isText);
  const drawsSpaces = glyphs.some(({ glyph }) => glyph.followsSpace);
  const accepted = stretches.filter(({ usual, areTyped }) =>
    models.some(
      (model) => model.areTyped === areTyped && ((drawsSpaces && !areTyped) || Math.abs(model.usual - usual) < 0.03),
    ),
  );
  return new Set(accepted.flatMap(({ inWords }) => inWords.map(({ cell }) => cell)));
}

/** The gaps within each series of glyphs that stand alone on one line. */
function stretchesOf(glyphs: readonly Placed[]): Gap[][] {
  const gaps = glyphs.slice(1).map((cell, index) => {
    const before = glyphs[index] ?? cell;
    return { before, cell, width: gapBetween(before, cell) };
  });
  const isOpen = (gap: Gap | undefined) => !gap || gap.width > letterGapMin;
  const stretches: Gap[][] = [[]];
  for (const [index, gap] of gaps.entries()) {
    const isBetweenSingles = Number.isFinite(gap.width) && [gaps[index - 1], gap, gaps[index + 1]].every(isOpen);
    if (isBetweenSingles) stretches.at(-1)?.push(gap);
    else if (stretches.at(-1)?.length) stretches.push([]);
  }
  return stretches;
}
