/** A stretch of a document's text, in UTF-16 code units. The end is exclusive. */
export type Span = readonly [start: number, end: number];

const overlap = (a: Span, b: Span): boolean => a[0] < b[1] && b[0] < a[1];
export const touches = (span: Span, others: readonly Span[]): boolean => others.some((other) => overlap(span, other));
export const liesWithin = (inner: Span, outer: Span): boolean => outer[0] <= inner[0] && inner[1] <= outer[1];

/** Of the mentions of one label, the first of the longest. */
export const fullest = (spans: readonly Span[]): Span | undefined =>
  spans.toSorted((a, b) => b[1] - b[0] - (a[1] - a[0]))[0];

/** In order, with those that overlap or touch made one. */
export function joined(spans: readonly Span[]): readonly Span[] {
  const apart: [number, number][] = [];
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    const last = apart.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else apart.push([start, end]);
  }
  return apart;
}

type Found = Readonly<{
  /** From 0 to 1. */
  confidence: number;
  /** Every mention, in order. */
  spans: readonly Span[];
}>;

/**
 * One person, under the fullest form of the name that the text has. `roleModel` names the reasoning model that decided
 * a role of which the head was unsure; `roleConfidence` stays the head's.
 */
export type Person = Found & Readonly<{ name: string; role: string; roleConfidence: number; roleModel?: string }>;
export type Organisation = Found & Readonly<{ name: string }>;
export type Address = Found & Readonly<{ text: string; kind: string }>;

export type Labels = Readonly<{
  /** Names the encoder, heads and taxonomy that made these labels. */
  model: string;
  messageType: Readonly<{ name: string; confidence: number }> | null;
  persons: readonly Person[];
  organisations: readonly Organisation[];
  addresses: readonly Address[];
}>;
