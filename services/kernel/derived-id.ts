import { hash } from "node:crypto";

/** Derives a stable id from some values. A repeated write gets the same id, so it can be recognised as a repeat. */
export const derivedId = (...parts: readonly (string | number | undefined)[]): string =>
  hash("sha256", parts.join("\n"), "hex").slice(0, 32);
