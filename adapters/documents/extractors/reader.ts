import type { Box } from "../../../domain/documents/document/box.ts";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import type { Attachment } from "../../../services/documents/ports/extractor.ts";
import type { FatalPages, Gaps } from "./gaps.ts";
import type { SetAside } from "./stand-in.ts";
import { ENCRYPTED, Unreadable } from "./unreadable.ts";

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

/** Wraps a lazy import, so that a broken installation is never taken for a damaged file. */
export const load = <Module>(importing: Promise<Module>): Promise<Module> =>
  importing.catch((error) => {
    throw new HeddleError("Unavailable", `A parser did not load: ${messageOf(error)}`);
  });

export const locked = ({ password }: Source): Unreadable =>
  new Unreadable("needs-password", password ? "The password does not open the file." : ENCRYPTED);

export const paragraphs = (parts: readonly (string | undefined)[]): string =>
  parts.filter((part) => part?.trim()).join("\n\n");
