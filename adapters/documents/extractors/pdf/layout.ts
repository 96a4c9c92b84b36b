// A PDF's text is kept in drawing order, which is the reading order in nearly all files. Two exceptions matter:
// columns of prose that are drawn across the page, row by row, and the values of forms.
import { union } from "../../../../domain/documents/document/box.ts";
import { boxAround, type Point, rotated } from "../boxes.ts";
import type { BoxedLine } from "../reader.ts";
import { type Cell, cellGap, cellOf, isLevel, type Row, type TextRun, type Viewport, wordGap } from "./cells.ts";
import { fillIn, withValuesInPlace } from "./forms.ts";

/** In multiples of the font size. */
const tabGap = 2;

export function linesOf(drawn: readonly TextRun[], filledIn: readonly TextRun[], viewport: Viewport): BoxedLine[] {
  const rows = withValuesInPlace(inColumnOrder(rowsOf(drawn, viewport)));
  for (const run of filledIn) fillIn(rows, cellOf(run, viewport));
  const steps = rows.map(([cell], index) => {
    const above = rows[index - 1]?.[0];
    return above?.angle === cell.angle ? (cell.baseline - above.baseline) / Math.min(cell.size, above.size) : -1;
  });
  const downward = steps.filter((step) => step > 0.8).sort((a, b) => a - b);
  const usualStep = downward[Math.floor(downward.length / 4)] ?? 1;
  const paragraphStep = Math.min(Math.max(usualStep * 1.3, 1.5), 2.4);

  return rows.map((row, index) => {
    const step = steps[index] ?? -1;
    const box = union(row.map((cell) => boxAround(cornersOf(cell), viewport)));
    return { text: textOf(row), box, startsParagraph: step < -0.5 || step > paragraphStep };
  });
}

const cornersOf = ({ start, end, baseline, size, angle }: Cell): Point[] => [
  rotated([start, baseline - size * 0.85], angle),
  rotated([end, baseline + size * 0.25], angle),
];

function rowsOf(items: readonly TextRun[], viewport: Viewport): Row[] {
  const rows: [Cell, ...Cell[]][] = [];
  let previous: Cell | undefined;
  let spaced = false;
  for (const item of items) {
    if (!item.str.trim()) {
      spaced ||= item.str !== "";
      continue;
    }
    const next = cellOf(item, viewport);
    // Bold is sometimes faked by drawing the same text again, slightly offset.
    if (previous && isOverprint(previous, next)) continue;
    previous = { ...next };

    const row = rows.at(-1);
    const last = row?.at(-1);
    const size = Math.max(last?.size ?? 0, next.size);
    if (!row || !last || !isLevel(last, next) || next.end < last.start) rows.push([next]);
    else if (Math.abs(next.start - last.end) > size * cellGap) row.push(next);
    else {
      last.text += (spaced || next.start - last.end > size * wordGap ? " " : "") + next.text;
      last.end = Math.max(last.end, next.end);
      // A footnote mark or an index does not set the baseline.
      if (next.size > last.size) Object.assign(last, { size: next.size, baseline: next.baseline });
    }
    spaced = false;
  }
  return rows;
}

const isOverprint = (a: Cell, b: Cell): boolean =>
  a.text === b.text && Math.hypot(a.start - b.start, a.baseline - b.baseline) < a.size * 0.08;

const textOf = (row: Row): string =>
  row.reduce((text, cell, index) => {
    const before = row[index - 1];
    return before ? text + (cell.start - before.end > cell.size * tabGap ? "\t" : " ") + cell.text : cell.text;
  }, "");

const isRow = (cells: readonly Cell[]): cells is Row => cells.length > 0;
const isProse = (cell: Cell | undefined): cell is Cell => cell !== undefined && cell.text.split(" ").length >= 4;

function inColumnOrder(rows: readonly Row[]): Row[] {
  const ordered: Row[] = [];
  for (let index = 0; index < rows.length; ) {
    const [first, second] = rows[index] ?? [];
    const gutter = isProse(first) && isProse(second) ? second.start - second.size / 2 : undefined;
    const band = gutter === undefined ? rows.slice(index, index + 1) : bandFrom(rows, index, gutter);
    index += band.length;
    const side = (isLeft: boolean) =>
      band.map((row): readonly Cell[] => row.filter((cell) => cell.start < (gutter ?? 0) === isLeft)).filter(isRow);
    const columns = band.length > 1 ? [side(true), side(false)] : [];
    ordered.push(...(columns.length > 0 && columns.every(runsOn) ? columns.flatMap(inColumnOrder) : band));
  }
  return ordered;
}

/** The rows from `start` that go down the page without crossing the gutter. */
function bandFrom(rows: readonly Row[], start: number, gutter: number): Row[] {
  const band: Row[] = [];
  for (const row of rows.slice(start)) {
    const above = band.at(-1)?.[0];
    const crosses = row.some((cell) => cell.start < gutter && cell.end > gutter);
    if (above && (crosses || row[0].baseline < above.baseline - above.size)) break;
    band.push(row);
  }
  return band;
}

/** Prose runs on from line to line. A table's cells are short, or each start anew with a capital or a figure. */
function runsOn(column: readonly Row[]): boolean {
  const share = (test: (cell: Cell) => boolean) => column.filter(([cell]) => test(cell)).length / column.length;
  return column.length >= 3 && share(isProse) >= 0.7 && share(({ text }) => /^\p{Ll}/u.test(text)) >= 0.3;
}
