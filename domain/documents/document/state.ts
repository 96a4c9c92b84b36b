import type { ContentRange } from "../../kernel/node/content.ts";
import { type Annotation, type AnnotationEvent, evolveAnnotations } from "../annotation/annotation.ts";
import { batchCount, type Chunking } from "./parts.ts";

export type UnreadStatus = "no-text" | "needs-password" | "unsupported" | "failed";
export type DocumentStatus = "claimed" | "extracted" | "labelled" | "chunked" | "indexed" | "erased" | UnreadStatus;

/** Where the bytes were found: in a file of the container as it was at `stamp`, or inside another document. */
export type Source = Readonly<{ file: string; stamp: string }> | Readonly<{ parent: string }>;

/** The only job that may work on a document, and the ingest run that the job belongs to. */
export type Claim = Readonly<{ job: string; run: number }>;

/** `gaps` says which pages or sheets could not be read, and why. `isPicture` marks a photo that has some text in it. */
type Text = Readonly<{
  content: ContentRange;
  mediaType: string;
  method: string;
  extractor: string;
  children: number;
  gaps?: string;
  isPicture?: true;
}>;
/** The versions of the heads, and of the rules for fields. Version 0.1.0 had no such rules. */
export type Labeller = Readonly<{ heads: string; fields?: string | undefined }>;
/** The versions are the pack's own, or those of the partition. */
export type Labelling = Labeller & Readonly<{ content: ContentRange; pack: string; taxonomy: string }>;
/** `content` is absent if the text cites nothing. */
type References = Readonly<{ pattern: string | undefined; content?: ContentRange | undefined }>;
/** Some parts with their vectors. A long document has many batches, and each is searchable once it is committed. */
type Batch = Readonly<{ content: ContentRange; model: string }>;

/** Why a document could not be read. If `extractor` is absent, the file was not at fault, and every run tries again. */
export type Unread = Readonly<{
  status: UnreadStatus;
  reason: string;
  extractor?: string;
  isPicture?: boolean | undefined;
}>;
/** A model's description of a picture. Its caption is embedded with the text, or in place of one. */
type Description = Readonly<{ content: ContentRange; version?: string | undefined }>;

export type Document = Claim &
  Readonly<{
    status: DocumentStatus;
    /** The highest lease epoch with which its job has written. */
    epoch: number;
    /** Only the latest few. One logo may be attached to a million mails, so the full list is kept in a read model. */
    sources: readonly Source[];
    text?: Text;
    /** A reference to the secret that holds the document's password. */
    password?: string | undefined;
    isErased?: true;
    references?: References;
    labels?: Labelling;
    annotations?: readonly Annotation[];
    picture?: Description | undefined;
    parts?: Chunking | undefined;
    batches?: readonly Batch[] | undefined;
    /** Set once every part has vectors. `model` is undefined while another model's vectors are replacing them. */
    vectors?: Readonly<{ model: string | undefined }> | undefined;
    unread?: Unread | undefined;
  }>;

export type Progress =
  | ({ type: "DocumentExtracted" } & Text)
  | ({ type: "DocumentReferencesFound" } & References)
  | ({ type: "DocumentLabelled" } & Labelling)
  | ({ type: "DocumentDescribed" } & Description)
  | ({ type: "DocumentChunked" } & Chunking)
  | ({ type: "DocumentBatchIndexed"; batch: number } & Batch)
  /** Records the last missing batch. */
  | ({ type: "DocumentIndexed"; batch: number } & Batch)
  | ({ type: "DocumentUnread" } & Unread);

export type DocumentEvent =
  | ({ type: "DocumentClaimed" } & Claim)
  /** With `staysUnread`, it is a picture that lacks only its description or vectors, and is not parsed again. */
  | ({ type: "DocumentReclaimed"; password?: string | undefined; staysUnread?: true } & Claim)
  /**
   * With `withholdsReaders`, the jobs that have read the document are withheld. Version 0.1.0 did not set it. With
   * `hadTaught`, its corrected fields may have taught the partition something.
   */
  | { type: "DocumentErased"; approvedBy: readonly string[]; withholdsReaders?: true; hadTaught?: true }
  | { type: "DocumentLinked"; source: Source }
  | { type: "DocumentUnlinked"; file: string }
  | AnnotationEvent
  | (Progress & { epoch: number });

export type SourceName = Readonly<{ file: string } | { parent: string }>;

/** The file or parent document that an event names. */
export const sourceIn = (event: DocumentEvent): SourceName | undefined =>
  event.type === "DocumentLinked" ? event.source : event.type === "DocumentUnlinked" ? event : undefined;

export const isSameLabeller = (a: Labeller, b: Labeller): boolean => a.heads === b.heads && a.fields === b.fields;

/** Whether OCR has read some of the document's text. */
export const isScanned = ({ text }: Document): boolean => text?.method.endsWith("+ocr") === true;

const SOURCES_KEPT = 16;

const isFile = (source: Source, file: string): boolean => "file" in source && source.file === file;

function statusOf({ isErased, unread, vectors, parts, labels, text }: Document): DocumentStatus {
  if (isErased) return "erased";
  if (unread) return unread.status;
  if (vectors) return "indexed";
  if (parts) return "chunked";
  if (labels) return "labelled";
  return text ? "extracted" : "claimed";
}

const STAGES = {
  DocumentExtracted: "text",
  DocumentReferencesFound: "references",
  DocumentLabelled: "labels",
  DocumentChunked: "parts",
  DocumentUnread: "unread",
} as const satisfies Partial<Record<Progress["type"], keyof Document>>;

function withBatch({ parts, batches: before = [] }: Document, number: number, batch: Batch): Partial<Document> {
  const batches = before.toSpliced(number, 1, batch);
  if (!parts || batches.length < batchCount(parts)) return { batches };
  return { batches, vectors: { model: batches.every(({ model }) => model === batch.model) ? batch.model : undefined } };
}

const OUTDATED = "outdated";
const UNDESCRIBED = { picture: undefined, parts: undefined, batches: undefined, vectors: undefined };

function change(state: Document, event: Exclude<DocumentEvent, { type: "DocumentErased" }>): Partial<Document> {
  const { sources, password } = state;
  switch (event.type) {
    case "DocumentClaimed":
      return { job: event.job, run: event.run };
    case "DocumentReclaimed":
      return {
        job: event.job,
        run: event.run,
        epoch: 0,
        password: event.password ?? password,
        ...(!event.staysUnread && { unread: undefined, ...(state.picture && !state.text && UNDESCRIBED) }),
      };
    case "DocumentLinked": {
      const { source } = event;
      const others = "file" in source ? sources.filter((other) => !isFile(other, source.file)) : sources;
      return { sources: [source, ...others].slice(0, SOURCES_KEPT) };
    }
    case "DocumentAnnotated":
    case "DocumentAnnotationWithdrawn":
      return { annotations: evolveAnnotations(state.annotations ?? [], event) };
    case "DocumentUnlinked":
      return { sources: sources.filter((source) => !isFile(source, event.file)) };
    case "DocumentDescribed": {
      // The first batch holds the caption's vectors. It stays searchable until it has been embedded again.
      const { type: _, epoch, ...picture } = event;
      const [first] = state.batches ?? [];
      return { epoch, picture, ...(first && withBatch(state, 0, { ...first, model: OUTDATED })) };
    }
    case "DocumentBatchIndexed":
    case "DocumentIndexed":
      return { epoch: event.epoch, ...withBatch(state, event.batch, { content: event.content, model: event.model }) };
    default: {
      const { type, epoch, ...outcome } = event;
      return { epoch, [STAGES[type]]: outcome };
    }
  }
}

const UNCLAIMED: Document = { status: "claimed", job: "", run: 0, epoch: 0, sources: [] };

export function evolve(state: Document | null, event: DocumentEvent): Document {
  const before = state ?? UNCLAIMED;
  const { job, run, epoch, sources } = before;
  const next: Document =
    event.type === "DocumentErased"
      ? { status: "erased", job, run, epoch, sources, isErased: true }
      : { ...before, ...change(before, event) };
  return { ...next, status: statusOf(next) };
}
