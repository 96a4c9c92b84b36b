/** A rectangle in fractions of the page's width and height, measured from its top left corner. */
export type Box = Readonly<{ x: number; y: number; w: number; h: number }>;

/** A line's offset in the text, and its box in fractions of its page from the top left, as the page is shown. */
export type LineBox = readonly [offset: number, x: number, y: number, w: number, h: number];

export function union(boxes: readonly Box[]): Box {
  let [left, top, right, bottom] = [1, 1, 0, 0];
  for (const { x, y, w, h } of boxes) {
    left = Math.min(left, Math.max(x, 0));
    top = Math.min(top, Math.max(y, 0));
    right = Math.max(right, Math.min(x + w, 1));
    bottom = Math.max(bottom, Math.min(y + h, 1));
  }
  return { x: left, y: top, w: Math.max(right - left, 0), h: Math.max(bottom - top, 0) };
}
