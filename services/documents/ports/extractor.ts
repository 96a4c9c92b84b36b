import type { LineBox } from "../../../domain/documents/document/box.ts";
import type { StatedFacts } from "../../../domain/documents/fields/field.ts";

/**
 * A file inside another: a mail's attachment, or an entry of an archive. If it cannot be unpacked, its bytes are a
 * placeholder, and extracting that placeholder returns the reason.
 */
export type Attachment = Readonly<{ name: string; bytes: Uint8Array }>;

export type Confined = Readonly<{ attachments: readonly Attachment[] } | { excess: string }>;

export type Extraction = Readonly<{
  /** Detected from the content, not from the file's name. */
  mediaType: string;
  /** Direct children only, in a stable order. Each becomes a document of its own. */
  attachments: readonly Attachment[];
}> &
  (
    | Readonly<{
        status: "extracted";
        /** Well-formed Unicode in NFC with `\n` line ends and no NUL. It is empty only if there are attachments. */
        text: string;
        /** The offset in `text` at which each page starts. Empty for formats without pages. */
        pageStarts: readonly number[];
        /** For a PDF: every line, by rising offset. A chunk's box on a page is the union of its lines' boxes. */
        lineBoxes?: readonly LineBox[];
        /** What an electronic invoice states: the file is its XML, or a PDF that embeds that. */
        stated?: StatedFacts;
        /** The method that read the text, such as `local:pdf` or `local:pdf+ocr`. */
        method: string;
        /** Which pages or sheets could not be read, and why. Like a `reason`, it never quotes the document. */
        gaps?: string | undefined;
        /** It is a photo with some text in it, such as a number plate, and not a scanned page. */
        isPicture?: boolean;
      }>
    | Readonly<{
        status: "no-text" | "needs-password" | "unsupported" | "failed";
        /** The cause, for an admin. It never quotes the document, since it outlives an erasure. */
        reason: string;
        /** It is a picture without text that may show something: not an icon, and not a blank page. */
        isPicture?: boolean;
      }>
  );

/** Parses untrusted files outside the host's process, with limits on time and memory. */
export interface Extractor {
  /** Changes when files that could not be read deserve another try. */
  readonly version: string;
  /** Larger files are refused without being loaded. */
  readonly fileBytesMax: number;

  /**
   * The result depends only on the bytes, not on the file's name. A bad file gives a result, even if it hangs or
   * crashes its parser. A rejection means that the file is not at fault, as when the extractor was closed.
   */
  extract(bytes: Uint8Array, password?: string): Promise<Extraction>;

  /**
   * The attachments that `extract` gives for these bytes, without reading any text. After them come those that
   * `extract` opens in place, such as a mail's `winmail.dat`.
   */
  unpack(bytes: Uint8Array, password?: string): Promise<readonly Attachment[]>;

  /**
   * Replaces each attachment that exceeds the nesting limits with a placeholder. Returns `excess` if they exceed the
   * limits together.
   */
  confine(attachments: readonly Attachment[], depthMax: number): Promise<Confined>;

  /**
   * Converts a picture to a small upright JPEG without metadata, for a model. Returns undefined if it cannot be
   * decoded.
   */
  thumbnail(bytes: Uint8Array): Promise<Uint8Array | undefined>;

  close(): Promise<void>;
}
