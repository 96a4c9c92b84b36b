import { hash } from "node:crypto";

/** The same parts always give the same id, which makes a repeated write find its first. */
export const derivedId = (...parts: readonly (string | number | undefined)[]): string =>
  hash("sha256", parts.join("\n"), "hex").slice(0, 32);
