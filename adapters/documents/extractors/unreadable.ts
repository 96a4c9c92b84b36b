import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import { limits, mebibytes } from "./limits.ts";

/** Ends the reading of a file with a known cause. The message never quotes the document. */
export class Unreadable extends Error {
  readonly status: "no-text" | "needs-password" | "unsupported" | "failed";

  constructor(status: Unreadable["status"], reason: string) {
    super(reason);
    this.status = status;
  }
}

export const ENCRYPTED = "The file is encrypted, and needs its password.";
export const DAMAGED = "The file is damaged or cut short.";

/**
 * Converts a parser's error to a reason, and rethrows errors that are not the file's fault. The parser's own message is
 * dropped, since it may quote the document.
 */
export function unreadable(error: unknown): Unreadable {
  if (error instanceof HeddleError) throw error;
  if (error instanceof Unreadable) return error;
  const exhausted = /call stack|allocation failed|invalid string length/i.test(messageOf(error));
  return new Unreadable("failed", exhausted ? "The file is too large or too deeply nested for its parser." : DAMAGED);
}

const units = { pages: "pages", pixels: "pixels", textCharacters: "characters", archiveEntries: "entries" };

export function enforce(limit: keyof typeof units | "expandedBytes", amount: number): void {
  if (amount <= limits[limit]) return;
  throw new Unreadable(
    "failed",
    limit === "expandedBytes"
      ? `The file expands to more than ${mebibytes(limits[limit])}.`
      : `The file has more than ${limits[limit].toLocaleString("en")} ${units[limit]}.`,
  );
}
