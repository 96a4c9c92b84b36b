import type { Box } from "../../../domain/documents/document/box.ts";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import type { Attachment } from "../../../services/documents/ports/extractor.ts";
import type { Gaps } from "./gaps.ts";
import { limits, mebibytes } from "./limits.ts";
import type { SetAside } from "./stand-in.ts";

/** The pages that hung or killed the parser on an earlier try, by number, with how they did. */
export type FatalPages = Readonly<Record<number, string>>;

export type Source = Readonly<{ bytes: Buffer; password: string | undefined; fatalPages: FatalPages; gaps: Gaps }>;

export type Files = readonly (Attachment | SetAside)[];

/** In fractions of a page, from its top left. */
export type { Box };
export type Line = Readonly<{ text: string; box?: Box; startsParagraph: boolean }>;
export type BoxedLine = Line & Readonly<{ box: Box }>;

export type Content = Readonly<{
  /** Running text, or the lines of each page. */
  body: string | readonly (readonly Line[])[];
  usedOcr?: boolean;
  attachments?: Files;
}>;

/** What the module of each format exports. A format that holds other files can `unpack` them. */
export type Reader = Readonly<{
  read(source: Source): Content | Promise<Content>;
  unpack?(source: Source): Files | Promise<Files>;
}>;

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

/** Throws what is not the file's fault. A parser's own message is dropped, since it may quote the document. */
export function unreadable(error: unknown): Unreadable {
  if (error instanceof HeddleError) throw error;
  if (error instanceof Unreadable) return error;
  const exhausted = /call stack|allocation failed|invalid string length/i.test(messageOf(error));
  return new Unreadable("failed", exhausted ? "The file is too large or too deeply nested for its parser." : DAMAGED);
}

/** Wraps a lazy import, so that a broken installation is never taken for a damaged file. */
export const load = <Module>(importing: Promise<Module>): Promise<Module> =>
  importing.catch((error) => {
    throw new HeddleError("Unavailable", `A parser did not load: ${messageOf(error)}`);
  });

export const locked = ({ password }: Source): Unreadable =>
  new Unreadable("needs-password", password ? "The password does not open the file." : ENCRYPTED);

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

export const paragraphs = (parts: readonly (string | undefined)[]): string =>
  parts.filter((part) => part?.trim()).join("\n\n");
