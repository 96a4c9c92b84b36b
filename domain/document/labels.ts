/** A stretch of a document's text, in UTF-16 code units. The end is exclusive. */
export type Span = readonly [start: number, end: number];

type Found = Readonly<{
  /** From 0 to 1. */
  confidence: number;
  /** Every mention, in order. */
  spans: readonly Span[];
}>;

/** One person, under the fullest form of the name that the text has. */
export type Person = Found & Readonly<{ name: string; role: string; roleConfidence: number }>;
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
