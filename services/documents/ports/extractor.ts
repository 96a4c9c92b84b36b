import type { LineBox } from "../../../domain/documents/document/box.ts";

/**
 * A file inside another: a mail's attachment, or an entry of an archive. One that cannot be unpacked has a stand-in
 * for its bytes, and extracting that gives the reason.
 */
export type Attachment = Readonly<{ name: string; bytes: Uint8Array }>;

export type Confined = Readonly<{ attachments: readonly Attachment[] } | { excess: string }>;

export type Extraction = Readonly<{
  /** Found from the content. */
  mediaType: string;
  /** Direct children only, in a stable order. Each becomes a document of its own. */
  attachments: readonly Attachment[];
}> &
  (
    | Readonly<{
        status: "extracted";
        /** Well-formed Unicode in NFC with `\n` line ends and no NUL. Empty only beside attachments. */
        text: string;
        /** The offset in `text` at which each page starts. Empty for formats without pages. */
        pageStarts: readonly number[];
        /** For a PDF: every line, by rising offset. A chunk's box on a page is the union of its lines' boxes. */
        lineBoxes?: readonly LineBox[];
        /** What read it, such as `local:pdf` or `local:pdf+ocr`. */
        method: string;
        /** Which pages or sheets could not be read, and why. Like a `reason`, it never quotes the document. */
        gaps?: string | undefined;
      }>
    | Readonly<{
        status: "no-text" | "needs-password" | "unsupported" | "failed";
        /** The cause, for an admin. It never quotes the document, since it outlives an erasure. */
        reason: string;
        /** It is a picture without text that may show something: not an icon, and not a blank page. */
        isPicture?: boolean;
      }>
  );

/** Parses untrusted files away from the host, under limits of time and memory. */
export interface Extractor {
  /** Changes when files that could not be read deserve another try. */
  readonly version: string;
  /** Larger files are refused without being loaded. */
  readonly fileBytesMax: number;

  /**
   * The same bytes give the same outcome, whatever the file was called. A bad file is an outcome, even if it hangs
   * or crashes its parser. A rejection means that the fault is not the file's, as when the extractor was closed.
   */
  extract(bytes: Uint8Array, password?: string): Promise<Extraction>;

  /** The attachments that `extract` gives for these bytes, without reading any text. */
  unpack(bytes: Uint8Array, password?: string): Promise<readonly Attachment[]>;

  /** Sets aside each attachment that has too much nested in it, or says why they are too much together. */
  confine(attachments: readonly Attachment[], depthMax: number): Promise<Confined>;

  /** A picture as a small upright JPEG without metadata, which a model can be given. Nothing if it cannot be decoded. */
  thumbnail(bytes: Uint8Array): Promise<Uint8Array | undefined>;

  close(): Promise<void>;
}
