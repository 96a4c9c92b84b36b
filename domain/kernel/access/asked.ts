import { ancestorsOf } from "../path.ts";
import type { Place } from "../query/query.ts";

// An empty result reveals as much as a match, so a job's read record also lists the path ranges that it searched.

/** A range of paths in code point order. It includes `from` and excludes `to`. */
export type Span = readonly [from: string, to: string];

/**
 * The prefix of a span's entry in a read record. No path starts with a slash. The SQL uses this and the separator too.
 */
export const ASKED = "/asked";
export const SPAN_SEPARATOR = "\u0002";

export const isAsked = (entry: string): boolean => entry.startsWith(ASKED);

export const askedEntry = (span: Span): string => [ASKED, ...span, ""].join(SPAN_SEPARATOR);

export function spanOf(entry: string): Span {
  const [, from = "", to = ""] = entry.split(SPAN_SEPARATOR);
  return [from, to];
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Compares paths as the database does. JavaScript's `<` differs for characters beyond the Basic Multilingual Plane. */
function compare(a: string, b: string): number {
  const at = sharedLength(a, b);
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

const earlier = (a: string, b: string): string => (compare(a, b) < 0 ? a : b);
const later = (a: string, b: string): string => (compare(a, b) < 0 ? b : a);

/** The span that holds exactly one path. This works because no path contains a control character. */
export const only = (path: string): Span => [path, `${path}\u0001`];

/** The span of all descendants: "0" is the character after "/". The empty path is the root, above all partitions. */
export const below = (path: string): Span => (path === "" ? ["", "\u{10ffff}"] : [`${path}/`, `${path}0`]);

export const partitionOfSpan = ([from]: Span): string => (from.split("/")[0] ?? "").replace("\u0001", "");

export const contains = ([from, to]: Span, inner: Span): boolean =>
  compare(from, inner[0]) <= 0 && compare(inner[1], to) <= 0;

/** Returns the ranges that both lists cover. */
export const intersection = (these: readonly Span[], those: readonly Span[]): readonly Span[] =>
  these
    .flatMap((one) => those.map((other): Span => [later(one[0], other[0]), earlier(one[1], other[1])]))
    .filter(([from, to]) => compare(from, to) < 0);

/** Builds spans from a sorted list of boundaries, which are alternately a start and an end. */
export const spansBetween = (turns: readonly string[]): readonly Span[] =>
  turns.flatMap((from, index): Span[] => (index % 2 === 0 ? [[from, turns[index + 1] ?? below("")[1]]] : []));

export const spansOfPlace = ({ anchors, self, ancestors, below: reach }: Place): readonly Span[] => [
  ...(self ? anchors.map(only) : []),
  ...(ancestors ? anchors.flatMap(ancestorsOf).map(only) : []),
  ...(reach === "nothing" ? [] : anchors.map(below)),
];

/** Returns one span that covers the two closest spans in the same partition, or undefined if there is no such pair. */
export function joinNearest(spans: readonly Span[]): Span | undefined {
  const sorted = spans.toSorted(([a], [b]) => compare(a, b));
  let nearest: Readonly<{ span: Span; shared: number }> | undefined;
  for (const [index, [from, to]] of sorted.entries()) {
    const next = sorted[index + 1];
    const shared = next ? sharedLength(from, next[0]) : 0;
    if (next && from.slice(0, shared).includes("/") && shared > (nearest?.shared ?? 0))
      nearest = { span: [from, later(to, next[1])], shared };
  }
  return nearest?.span;
}
