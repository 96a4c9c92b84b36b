import type { Span } from "../document/labels.ts";

/** A value in a text, and how sure its reading is, from 0 to 1. */
export type Match = Readonly<{ span: Span; value: string; certainty: number }>;
