/** A range of a document's text, in UTF-16 code units. The end is exclusive. */
export type Span = readonly [start: number, end: number];

const overlap = (a: Span, b: Span): boolean => a[0] < b[1] && b[0] < a[1];
export const touches = (span: Span, others: readonly Span[]): boolean => others.some((other) => overlap(span, other));
export const liesWithin = (inner: Span, outer: Span): boolean => outer[0] <= inner[0] && inner[1] <= outer[1];

/** The longest of the spans. Of equally long ones, it returns the first. */
export const fullest = (spans: readonly Span[]): Span | undefined =>
  spans.toSorted((a, b) => b[1] - b[0] - (a[1] - a[0]))[0];

/** Sorts spans, and merges those that overlap or touch. */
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
  /** How sure the model is, from 0 to 1. */
  confidence: number;
  /** The span of every mention, in text order. */
  spans: readonly Span[];
}>;

/**
 * A person, under the fullest form of their name in the text. `roleModel` names the reasoning model that chose the role
 * because the head was unsure. `roleConfidence` is always the head's confidence.
 */
export type Person = Found & Readonly<{ name: string; role: string; roleConfidence: number; roleModel?: string }>;
/** An organisation that a document names. */
export type Organisation = Found & Readonly<{ name: string }>;
/** A postal address in a document. `kind` is one of the taxonomy's address kinds. */
export type Address = Found & Readonly<{ text: string; kind: string }>;

/** A document's message type, and the persons, organisations and addresses that it names. */
export type Labels = Readonly<{
  /** Names the encoder, heads and taxonomy that made these labels. */
  model: string;
  messageType: Readonly<{ name: string; confidence: number }> | null;
  persons: readonly Person[];
  organisations: readonly Organisation[];
  addresses: readonly Address[];
}>;
