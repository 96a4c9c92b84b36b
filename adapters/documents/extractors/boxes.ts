import { type Box, union } from "../../../domain/documents/document/box.ts";

export type Point = readonly [x: number, y: number];
export type Size = Readonly<{ width: number; height: number }>;
/** An affine transform as PDF writes it: a, b, c, d, e, f. */
export type Matrix = readonly number[];

export function apply([a = 1, b = 0, c = 0, d = 1, e = 0, f = 0]: Matrix, [x, y]: Point): Point {
  return [a * x + c * y + e, b * x + d * y + f];
}

export function rotated([x, y]: Point, radians: number): Point {
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  return [x * cos - y * sin, x * sin + y * cos];
}

export const boxAround = (points: readonly Point[], { width, height }: Size): Box =>
  union(points.map(([x, y]) => ({ x: x / width, y: y / height, w: 0, h: 0 })));

export const area = ({ w, h }: Box): number => w * h;

const shared = (startA: number, lengthA: number, startB: number, lengthB: number): number =>
  Math.max(Math.min(startA + lengthA, startB + lengthB) - Math.max(startA, startB), 0);

export const sharedHeight = (a: Box, b: Box): number => shared(a.y, a.h, b.y, b.h);
export const sharedArea = (a: Box, b: Box): number => shared(a.x, a.w, b.x, b.w) * sharedHeight(a, b);
