import { cutParts, type PartSizes, type TextPart } from "../../kernel/text-parts.ts";
import { type Box, type LineBox, union } from "./box.ts";
import type { Span } from "./labels.ts";

/** About twenty pages: a few seconds of embedding, and half a megabyte of content. */
export const PARTS_PER_BATCH = 64;

export type Chunking = PartSizes & Readonly<{ count: number; perBatch: number }>;

/** A document's text, with the offset at which each page starts and, for a PDF, the box of each line. */
export type PagedText = Readonly<{
  text: string;
  pageStarts: readonly number[];
  lineBoxes?: readonly LineBox[] | undefined;
}>;

/** `page` is the page on which the part starts, and `box` encloses its lines on that page. */
export type Part = TextPart & Readonly<{ page?: number | undefined; box?: Box | undefined }>;

export const partPathOf = (owner: string, index: number): string =>
  `${owner}/_DocumentPart/${String(index).padStart(6, "0")}`;

export function parsePartPath(path: string): Readonly<{ owner: string; index: number }> | undefined {
  const [, owner, digits] = /^(.+)\/_DocumentPart\/(\d{6}|[1-9]\d{6,8})$/.exec(path) ?? [];
  return owner === undefined ? undefined : { owner, index: Number(digits) };
}

export const batchCount = ({ count, perBatch }: Chunking): number => Math.max(1, Math.ceil(count / perBatch));

/** Counts the items that start at or before the offset. It uses binary search, as there may be a hundred thousand. */
export function countUpTo<Item>(items: readonly Item[], startOf: (item: Item) => number, offset: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const item = items[middle];
    if (item !== undefined && startOf(item) <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The page that holds an offset, counted from 1, or undefined if the text has no pages. */
export const pageAt = (pageStarts: readonly number[], offset: number): number | undefined =>
  countUpTo(pageStarts, (start) => start, offset) || undefined;

function boxOf(lines: readonly LineBox[], [start, end]: Span, pageStart: number): Box | undefined {
  const upTo = (offset: number) => countUpTo(lines, ([lineStart]) => lineStart, offset);
  const covered = lines.slice(Math.max(upTo(start) - 1, upTo(pageStart - 1)), upTo(end - 1));
  if (covered.length === 0) return undefined;
  const { x, y, w, h } = union(covered.map(([, x, y, w, h]) => ({ x, y, w, h })));
  return { x, y, w: Math.round(w * 1e4) / 1e4, h: Math.round(h * 1e4) / 1e4 };
}

/** `pageStarts` lists the page breaks inside the part, from which the page of each word follows. */
export type PlacedPart = Part & Readonly<{ pageStarts: readonly number[] }>;

export function partsOfBatch(content: PagedText, chunking: Chunking, batch: number): readonly PlacedPart[] {
  const { text, pageStarts, lineBoxes = [] } = content;
  const from = batch * chunking.perBatch;
  const to = Math.min(chunking.count, from + chunking.perBatch);
  return cutParts({ text, offset: 0 }, chunking, from, to).map((part) => {
    const page = pageAt(pageStarts, part.start);
    if (page === undefined) return { ...part, pageStarts: [] };
    const end = part.start + part.text.length;
    const onPage: Span = [part.start, Math.min(end, pageStarts[page] ?? end)];
    const box = boxOf(lineBoxes, onPage, pageStarts[page - 1] ?? 0);
    return { ...part, page, box, pageStarts: pageStarts.slice(page, pageAt(pageStarts, end - 1)) };
  });
}
