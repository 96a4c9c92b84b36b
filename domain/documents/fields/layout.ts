// Arranges a document's text as it is seen: in rows of cells. A PDF may draw a caption and its value far apart in its
// text, so its rows come from the boxes of its lines. Other formats have only line ends, tabs and runs of spaces.
import type { Box } from "../document/box.ts";
import type { Span } from "../document/labels.ts";
import { type PagedText, pageAt } from "../document/parts.ts";
import type { Location } from "./field.ts";

/** Text without a wide gap in it. `left` and `right` are fractions of the page if it has a box, and else columns. */
export type Cell = {
  readonly text: string;
  readonly start: number;
  readonly page: number | undefined;
  readonly box: Box | undefined;
  readonly left: number;
  readonly right: number;
  row: number;
  before?: Cell | undefined;
  after?: Cell | undefined;
  above?: Cell | undefined;
  below?: Cell | undefined;
  /** The first cell of the row before. */
  previous?: Cell | undefined;
};

type Line = Readonly<{ text: string; start: number; page: number | undefined; box: Box | undefined }>;

/** Fields stand near the start or the end of a document, so the middle of a long one is not read. */
const CHARACTERS_READ = { first: 24_000, last: 12_000 };

/** A very long paragraph is several cells, which bounds the work for each value in it. */
const CELL = /[^\s|]{1,100}(?: [^\s|]{1,100}){0,150}/g;

/** The usual width of a character as a share of its line's height, when both are fractions of an upright page. */
const CHARACTER_WIDTH = 0.62;

function linesOf({ text, pageStarts, lineBoxes = [] }: PagedText): Line[] {
  const boxes = new Map(lineBoxes.map(([start, x, y, w, h]) => [start, { x, y, w, h }]));
  const linesIn = (from: number, to: number) =>
    Array.from(text.slice(from, to).matchAll(/.+/g), ({ 0: line, index }) => {
      const start = from + index;
      return { text: line, start, page: pageAt(pageStarts, start), box: boxes.get(start) };
    });
  const { first, last } = CHARACTERS_READ;
  if (text.length <= first + last) return linesIn(0, text.length);
  // A value that is cut in two would be misread.
  const wordStart = (offset: number) => offset + Math.max(0, text.slice(offset, offset + 1_000).indexOf("\n") + 1);
  const firstEnd = wordStart(first);
  return [...linesIn(0, firstEnd), ...linesIn(Math.max(firstEnd, wordStart(text.length - last)), text.length)];
}

/** Only the line's box is known, so its spare width is shared equally among its gaps. */
function cellsIn({ text, start, page, box }: Line): Cell[] {
  const found = [...text.matchAll(CELL)];
  const length = found.reduce((sum, [cell]) => sum + cell.length, 0);
  const widest = box ? box.w / length : 1;
  const width = box && found.length > 1 ? Math.min(widest, box.h * CHARACTER_WIDTH) : widest;
  const gap = box && found.length > 1 ? (box.w - width * length) / (found.length - 1) : 0;
  let next = box?.x ?? 0;
  return found.map(({ 0: cell, index }) => {
    const left = box ? next : index;
    const right = left + cell.length * width;
    next = right + gap;
    return { text: cell, start: start + index, page, box, left, right, row: 0 };
  });
}

const middleOf = ({ box }: Line): number => (box ? box.y + box.h / 2 : 0);

function rowsOnPage(lines: readonly Line[]): Cell[][] {
  const upright = lines.filter(({ box }) => box && box.w > box.h);
  if (upright.length < lines.length / 2) return lines.map((line) => cellsIn({ ...line, box: undefined }));
  // A line that continues a hyphenated word has no box of its own, and follows the line before it.
  let last = 0;
  const placed = lines.map((line) => {
    last = line.box ? middleOf(line) : last;
    return { line, middle: last };
  });
  const rows: [Line, ...Line[]][] = [];
  for (const { line } of placed.sort((a, b) => a.middle - b.middle)) {
    const row = rows.at(-1);
    const height = Math.min(line.box?.h ?? 0, row?.[0].box?.h ?? 0);
    if (row && Math.abs(middleOf(line) - middleOf(row[0])) < height / 2) row.push(line);
    else rows.push([line]);
  }
  return rows.map((row) => row.flatMap(cellsIn).sort((a, b) => a.left - b.left));
}

const overlap = (a: Cell, b: Cell): number => Math.min(a.right, b.right) - Math.max(a.left, b.left);

/** A wider row is not a table that a caption heads, and comparing its cells would take too long. */
const COLUMNS_MAX = 30;

function cellAbove(cell: Cell, column: number, row: readonly Cell[], earlier: readonly Cell[][]): Cell | undefined {
  for (const other of earlier) {
    const [first] = other;
    if (!first || first.page !== cell.page || other.length > COLUMNS_MAX) return undefined;
    if (cell.box && first.box && cell.box.y - first.box.y > 3.5 * Math.max(cell.box.h, first.box.h)) return undefined;
    const nearest = other.reduce((best, one) => (overlap(one, cell) > overlap(best, cell) ? one : best));
    const isTable = other.length === row.length && (!cell.box || row.length > 2);
    if (isTable) return other[column];
    if (overlap(nearest, cell) > 0) return nearest;
    if (!cell.box) return undefined;
  }
  return undefined;
}

const isCaption = ([cell, other]: readonly Cell[]): boolean =>
  !other && !cell?.box && cell?.text.endsWith(":") === true;
const isEntry = ([cell, other]: readonly Cell[]): boolean => !other && /^[^:]{1,40}$/.test(cell?.text ?? "");

/** OCR reads a column of captions before the column of their values. This puts each value back under its caption. */
function pairStacks(rows: readonly Cell[][]): void {
  let captions: Cell[] = [];
  for (const [number, row] of rows.entries()) {
    if (isCaption(row)) captions.push(...row);
    else if (captions.length > 0) {
      const entries = rows.slice(number, number + captions.length);
      if (entries.length === captions.length && entries.every(isEntry)) {
        for (const [place, entry] of entries.flat().entries()) entry.above = captions[place];
      }
      captions = [];
    }
  }
}

/** A document's cells from top to bottom and left to right, each linked to its neighbours. */
export function cellsOf(content: PagedText): readonly Cell[] {
  const pages = new Map<number | undefined, Line[]>();
  for (const line of linesOf(content)) {
    if (!pages.get(line.page)?.push(line)) pages.set(line.page, [line]);
  }
  const rows = [...pages.values()].flatMap(rowsOnPage).filter((row) => row.length > 0);
  for (const [number, row] of rows.entries()) {
    const earlier = rows.slice(Math.max(0, number - 3), number).reverse();
    for (const [column, cell] of row.entries()) {
      const above = cellAbove(cell, column, row, earlier);
      Object.assign(cell, {
        row: number,
        before: row[column - 1],
        after: row[column + 1],
        above,
        previous: earlier[0]?.[0],
      });
      if (above) above.below ??= cell;
    }
  }
  pairStacks(rows);
  return rows.flat();
}

const rounded = (fraction: number): number => Math.round(fraction * 1e4) / 1e4;

/** The box has the height of the line. Its left edge and width are estimated from the characters' places. */
export function locate(cell: Cell, [from, to]: Span): Location {
  const { start, page, box, left, right, text } = cell;
  const width = (right - left) / text.length;
  return {
    span: [start + from, start + to],
    ...(page !== undefined && { page }),
    ...(box && {
      box: {
        x: rounded(left + from * width),
        y: box.y,
        w: rounded((Math.min(to, text.length) - from) * width),
        h: box.h,
      },
    }),
  };
}
