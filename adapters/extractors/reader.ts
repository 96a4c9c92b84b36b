import type { Box } from "../../domain/document/box.ts";
import { HeddleError, messageOf } from "../../domain/errors.ts";
import type { Attachment } from "../../services/ports/extractor.ts";
import { limits, mebibytes } from "./limits.ts";

export type Source = Readonly<{ bytes: Buffer; password: string | undefined }>;

/** In fractions of a page, from its top left. */
export type { Box };
export type Line = Readonly<{ text: string; box?: Box; startsParagraph: boolean }>;
export type BoxedLine = Line & Readonly<{ box: Box }>;

export type Content = Readonly<{
  /** Running text, or the lines of each page. */
  body: string | readonly (readonly Line[])[];
  usedOcr?: boolean;
  attachments?: readonly Attachment[];
}>;

/** What the module of each format exports. A format that holds other files can `unpack` them. */
export type Reader = Readonly<{
  read(source: Source): Content | Promise<Content>;
  unpack?(source: Source): readonly Attachment[] | Promise<readonly Attachment[]>;
}>;

/** Ends the reading of a file with a known cause. The message never quotes the document. */
export class Unreadable extends Error {
  readonly status: "no-text" | "needs-password" | "unsupported" | "failed";

  constructor(status: Unreadable["status"], reason: string) {
    super(reason);
    this.status = status;
  }
}

/** Wraps a lazy import, so that a broken installation is never taken for a damaged file. */
export const load = <Module>(importing: Promise<Module>): Promise<Module> =>
  importing.catch((error) => {
    throw new HeddleError("Unavailable", `A parser did not load: ${messageOf(error)}`);
  });

export const locked = ({ password }: Source): Unreadable =>
  new Unreadable(
    "needs-password",
    password ? "The password does not open the file." : "The file is encrypted, and needs its password.",
  );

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
