import type { Span } from "../document/labels.ts";
import type { Value } from "./field.ts";

/** A value that was found in a piece of text. `certainty` is below 1 if it could also be read in another way. */
export type Match = Value & Readonly<{ span: Span; certainty?: number }>;
