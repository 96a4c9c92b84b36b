// A form's values are fields, or, once it is flattened or printed, text that is drawn after all of its labels.
import { type Cell, isLevel, type Row } from "./cells.ts";

/** Puts a form's value in the row of its label, or else in a row of its own under the nearest one above. */
export function fillIn(rows: Row[], value: Cell): void {
  const nearest = (candidates: readonly Row[], distance: (cell: Cell) => number) =>
    candidates.toSorted((a, b) => Math.min(...a.map(distance)) - Math.min(...b.map(distance)))[0];
  const parallel = rows.filter(([{ angle }]) => angle === value.angle);
  const level = parallel.filter(([{ baseline }]) => Math.abs(baseline - value.baseline) < value.size * 0.6);
  const labelled = nearest(level, (cell) => Math.max(value.start - cell.end, cell.start - value.end));
  if (labelled) {
    const cells: [Cell, ...Cell[]] = [value, ...labelled];
    rows[rows.indexOf(labelled)] = cells.sort((a, b) => a.start - b.start);
    return;
  }
  const higher = parallel.filter(([{ baseline }]) => baseline < value.baseline);
  const above = nearest(higher, (cell) => Math.hypot(cell.start - value.start, (cell.baseline - value.baseline) * 10));
  rows.splice(above ? rows.indexOf(above) + 1 : 0, 0, [value]);
}

type Pair = Readonly<{ row: Row; label: Cell }>;

/** The line or dots on which a value is written. */
const blank = /_{3,}|\.{4,}|…{2,}/;
/** In multiples of the font size. The lines of an address or a paragraph are closer than the rows of a form. */
const formStepMin = 1.6;
const stepToValueMax = 2.4;
/** A page with more is no form, and comparing each row with the others would be slow. */
const rowsMax = 1000;

/** Moves values that were drawn after their labels to those labels. Columns and blocks that only lie side by side stay. */
export function withValuesInPlace(rows: Row[]): Row[] {
  if (rows.length > rowsMax) return rows;
  const values = new Set(blocksBesideEarlierText(rows).flatMap((block) => (isFilledIn(block) ? block.rows : [])));
  if (values.size === 0) return rows;
  const form = rows.filter((row) => !values.has(row)).map(withoutBlanks);
  for (const value of [...values].flat()) fillIn(form, value);
  return form;
}

/** Rows that are drawn in succession. Those in `pairs` lie beside or below a cell that was drawn before the block. */
type Block = { rows: Row[]; pairs: Pair[]; hasNewFont: boolean };

function blocksBesideEarlierText(rows: readonly Row[]): Block[] {
  const blocks: Block[] = [];
  const earlier: Cell[] = [];
  let open: Block | undefined;
  /** Further lines of a value, and ticks before their labels. They count only if another pair follows. */
  let between: Row[] = [];
  let lowest = Number.NEGATIVE_INFINITY;
  for (const row of rows) {
    const [first] = row;
    const goesBack = open !== undefined || first.baseline < lowest + first.size / 2;
    const label = goesBack ? labelOf(first, earlier) : undefined;
    lowest = Math.max(lowest, first.baseline);
    const last = open?.pairs.at(-1);
    if (label) {
      open ??= { rows: [], pairs: [], hasNewFont: !earlier.some(({ font }) => font === first.font) };
      if (!last) blocks.push(open);
      open.rows.push(...between, row);
      open.pairs.push({ row, label });
      between = [];
    } else if (last && hasOwnFont(last) && first.font === last.row[0].font) between.push(row);
    else {
      earlier.push(...between.flat(), ...row);
      [open, between] = [undefined, []];
    }
  }
  return blocks;
}

/** The nearest cell to the left, or else the one just above, if the value is in a font that nothing earlier uses. */
function labelOf(value: Cell, earlier: readonly Cell[]): Cell | undefined {
  const left = earlier.filter((cell) => isLevel(cell, value) && cell.start < value.start);
  const nearest = left.sort((a, b) => a.start - b.start).at(-1);
  if (nearest) return nearest.end < value.start + value.size || blank.test(nearest.text) ? nearest : undefined;
  if (earlier.some(({ font }) => font === value.font)) return undefined;
  return earlier.findLast((cell) => {
    const step = (value.baseline - cell.baseline) / value.size;
    const isAligned = cell.angle === value.angle && Math.abs(cell.start - value.start) < value.size;
    return isAligned && step > 0.6 && step < stepToValueMax;
  });
}

const hasOwnFont = ({ row, label }: Pair): boolean => row[0].font !== label.font;
const asks = ({ text }: Cell): boolean => /[:?]$/.test(text) || blank.test(text);
/** A few words that start anew, perhaps numbered. An address has other figures. */
const isLabel = (cell: Cell): boolean =>
  /\p{L}{2}/u.test(cell.text) &&
  (asks(cell) ||
    (/^(?:\d+\w?[.)]? )?[^\P{L}\p{Ll}]\D*(?:[^\d,;-]| [12])$/u.test(cell.text) && cell.text.split(" ").length <= 7));

/** The fewer the pairs, the more must speak for a form. */
function isFilledIn({ rows, pairs, hasNewFont }: Block): boolean {
  const labelled = pairs.filter(({ row, label }) => isLabel(label) && !row[0].text.endsWith(":"));
  // Several lines beside one label are a cell of a table, and are in order already.
  if (pairs.length > 1 && pairs.every(({ label }) => label === pairs[0]?.label)) return false;
  const inOwnFont = pairs.every(hasOwnFont);
  if (labelled.length < (inOwnFont ? rows.length * 0.6 : rows.length)) return false;
  const allAsk = labelled.every(({ label }) => asks(label));
  const areApart = labelled.every(({ label }, index) => {
    const before = labelled[index - 1]?.label;
    return !before || isLevel(before, label) || Math.abs(label.baseline - before.baseline) > label.size * formStepMin;
  });
  const hasFigures = labelled.some(({ row }) => /^\W*\d[\d\W]*$/.test(row[0].text));
  const signs = [inOwnFont && hasNewFont, allAsk, allAsk, areApart && labelled.length > 1, hasFigures].filter(
    Boolean,
  ).length;
  return signs > 0 && signs + labelled.length >= 4;
}

/** Cuts "Name ____ Town ____" into its labels, so that each value can follow its own. Their places are estimated. */
function withoutBlanks(row: Row): Row {
  const length = (text: string) => text.length - text.replace(/[^. ]/g, "").length / 2;
  const [first, ...others] = row.flatMap((cell) => {
    const unit = (cell.end - cell.start) / length(cell.text);
    let end = cell.start;
    return cell.text.split(new RegExp(`(${blank.source})`)).flatMap((part) => {
      const start = end;
      end += length(part) * unit;
      return part.trim() && !blank.test(part) ? [{ ...cell, text: part.trim(), start, end }] : [];
    });
  });
  return first ? [first, ...others] : row;
}
