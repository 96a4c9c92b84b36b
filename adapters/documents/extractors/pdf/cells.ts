import { apply, type Matrix, rotated, type Size } from "../boxes.ts";

/** A piece of text as pdf.js gives it. */
export type TextRun = Readonly<{ str: string; width: number; transform: Matrix; fontName?: string; dir?: string }>;
export type Viewport = Size & Readonly<{ transform: Matrix }>;

/** Text without a wide gap in it. `start`, `end` and `baseline` are measured along and across its direction. */
export type Cell = {
  text: string;
  start: number;
  end: number;
  baseline: number;
  size: number;
  angle: number;
  font: string;
};
export type Row = readonly [Cell, ...Cell[]];

// In multiples of the font size.
export const wordGap = 0.15;
export const cellGap = 0.9;

export function cellOf({ str, transform, width, fontName: font = "" }: TextRun, viewport: Viewport): Cell {
  const [x, y] = apply(viewport.transform, apply(transform, [0, 0]));
  const [aheadX, aheadY] = apply(viewport.transform, apply(transform, [1, 0]));
  const angle = Math.round(Math.atan2(aheadY - y, aheadX - x) * 20) / 20;
  const [start, baseline] = rotated([x, y], -angle);
  const [, , c = 0, d = 0] = transform;
  return { text: str, start, end: start + width, baseline, size: Math.hypot(c, d) || 1, angle, font };
}

export const isLevel = (a: Cell, b: Cell): boolean =>
  a.angle === b.angle && Math.abs(a.baseline - b.baseline) < Math.max(a.size, b.size) * 0.6;

/** In points. Few cells start within a square of this side, and no glyph of running text is larger. */
const squareSide = 16;

/** Finds the cells that start near a given one, without a pass over the whole page. */
export class Neighbours<Item extends Cell> {
  readonly #squares = new Map<string, Item[]>();

  add(item: Item): void {
    const key = keyOf(item, 0, 0);
    const square = this.#squares.get(key);
    if (square) square.push(item);
    else this.#squares.set(key, [item]);
  }

  of(cell: Cell): Item[] {
    const steps = [-1, 0, 1];
    return steps.flatMap((across) => steps.flatMap((down) => this.#squares.get(keyOf(cell, across, down)) ?? []));
  }
}

const keyOf = ({ start, baseline, angle }: Cell, across: number, down: number): string =>
  `${angle} ${Math.floor(start / squareSide) + across} ${Math.floor(baseline / squareSide) + down}`;
