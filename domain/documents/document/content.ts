import type { ContentRange, ReadStored } from "../../kernel/node/content.ts";
import type { Remark } from "../annotation/annotation.ts";
import type { StatedFacts, StoredField } from "../fields/field.ts";
import type { Labels, Span } from "./labels.ts";
import type { PagedText, PlacedPart } from "./parts.ts";
import type { Picture } from "./picture.ts";

export type Child = Readonly<{ name: string; sha256: string }>;

/** `stated` is present if the document is an electronic invoice. */
export type ExtractedContent = PagedText & Readonly<{ children: readonly Child[]; stated?: StatedFacts | undefined }>;

/** Version 0.1.0 stored no fields. */
export type StoredLabels = Labels & Readonly<{ fields?: Readonly<Record<string, StoredField>> }>;

/** The span is in the document's text. The vector is little-endian float32, in base64. */
export type StoredWindow = Readonly<{ span: Span; vector: string }>;

/** A part repeats its share of the text, so that a batch can be read and indexed without the whole document. */
export type StoredPart = PlacedPart & Readonly<{ windows: readonly StoredWindow[] }>;

export type Contents = {
  text: ExtractedContent;
  references: readonly string[];
  labels: StoredLabels;
  remark: Remark;
  /** One version of a partition's learned heads. Unlike the other kinds, it does not belong to a document. */
  heads: string;
  picture: Picture;
  parts: readonly StoredPart[];
};

/** Returns undefined for content that has been erased. */
export type ReadContent = <Kind extends keyof Contents>(
  document: string,
  kind: Kind,
  range: ContentRange,
) => Promise<Contents[Kind] | undefined>;

export const typedContent =
  (read: ReadStored): ReadContent =>
  (document, _kind, range) =>
    read(document, range);
