import {
  type Annotation,
  type AnnotationCommand,
  type AnnotationEvent,
  decideAnnotation,
  evolveAnnotations,
} from "../annotation/annotation.ts";
import { type Decider, type Decision, emit, notFound, nothing, refuse } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";
import type { ContentRange } from "./content.ts";
import { batchCount, type Chunking } from "./parts.ts";

export type UnreadStatus = "no-text" | "needs-password" | "unsupported" | "failed";
export type DocumentStatus = "claimed" | "extracted" | "labelled" | "chunked" | "indexed" | "erased" | UnreadStatus;

/** Where the bytes were met: in a file of the container as it was at `stamp`, or inside another document. */
export type Source = Readonly<{ file: string; stamp: string }> | Readonly<{ parent: string }>;

/** The job that alone may work on a document, and the ingest run that it belongs to. */
export type Claim = Readonly<{ job: string; run: number }>;

export type Lease = Readonly<{ job: string; epoch: number }>;

/** What a run would work with. A document that was made with something else is brought up to date. */
export type Tools = Readonly<{
  extractor: string;
  pack: string;
  embeddingModel: string;
  referencePattern?: string | undefined;
}>;

type Text = Readonly<{ content: ContentRange; mediaType: string; method: string; extractor: string; children: number }>;
/** `heads` and `taxonomy` are versions: the pack's own, or those of the partition. */
export type Labelling = Readonly<{ content: ContentRange; pack: string; heads: string; taxonomy: string }>;
/** A text that cites nothing has no content here. */
type References = Readonly<{ pattern: string | undefined; content?: ContentRange | undefined }>;
/** Some parts with their vectors. A long document has many batches, and each is searchable once it is committed. */
type Batch = Readonly<{ content: ContentRange; model: string }>;

/** Without an extractor's version the fault was not the file's, and every run tries again. */
export type Unread = Readonly<{
  status: UnreadStatus;
  reason: string;
  extractor?: string;
  isPicture?: boolean | undefined;
}>;
/** What a model sees in a picture. Its caption is chunked and embedded in place of a text. */
type Description = Readonly<{ content: ContentRange }>;

export type Document = Claim &
  Readonly<{
    status: DocumentStatus;
    /** The highest under which its job has written. */
    epoch: number;
    /** The latest few. One logo may be attached to a million mails, so the full list is a read model's. */
    sources: readonly Source[];
    text?: Text;
    /** A reference to the secret that opens it. */
    password?: string | undefined;
    isErased?: true;
    references?: References;
    labels?: Labelling;
    annotations?: readonly Annotation[];

    picture?: Description | undefined;
    parts?: Chunking | undefined;
    batches?: readonly Batch[] | undefined;
    /** Every part has vectors. While they are being replaced by another model's, they have no one model. */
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
  /** The last batch that was lacking. */
  | ({ type: "DocumentIndexed"; batch: number } & Batch)
  | ({ type: "DocumentUnread" } & Unread);

export type DocumentCommand =
  | { type: "Claim"; claim: Claim; source: Source; tools: Tools }
  | { type: "Reparse"; claim: Claim; password: string | undefined }
  /** It does nothing if a parse has found more `attachments` than were dealt with, as it would lose their list. */
  | { type: "Erase"; approvedBy: readonly string[]; attachments: number }
  | { type: "Unlink"; file: string }
  /** It needs no lease. `replaces` is the hash of the labels that it saw, so it never overwrites later ones. */
  | { type: "Relabel"; labelling: Labelling; replaces: string }
  | AnnotationCommand
  | { type: "Record"; lease: Lease; progress: Progress };

export type DocumentEvent =
  | ({ type: "DocumentClaimed" } & Claim)
  /** With `staysUnread`, it is a picture that lacks only its description or vectors, and is not parsed again. */
  | ({ type: "DocumentReclaimed"; password?: string | undefined; staysUnread?: true } & Claim)
  | { type: "DocumentErased"; approvedBy: readonly string[] }
  | { type: "DocumentLinked"; source: Source }
  | { type: "DocumentUnlinked"; file: string }
  | AnnotationEvent
  | (Progress & { epoch: number });

const SOURCES_KEPT = 16;

/** The namespace of a binding's documents, each of which has its SHA-256 as its id. */
export const collectionPath = (partition: string, binding: string): string => `${partition}/_Ingest/${binding}`;

export function needsWork({ isErased, unread, references, labels, vectors }: Document, tools: Tools): boolean {
  if (isErased) return false;
  if (unread) {
    return (
      unread.extractor !== tools.extractor || (unread.isPicture === true && vectors?.model !== tools.embeddingModel)
    );
  }
  return (
    references?.pattern !== tools.referencePattern ||
    labels?.pack !== tools.pack ||
    vectors?.model !== tools.embeddingModel
  );
}

const isFile = (source: Source, file: string): boolean => "file" in source && source.file === file;

const isSame = (a: Source, b: Source): boolean =>
  "file" in a ? "file" in b && a.file === b.file && a.stamp === b.stamp : "parent" in b && a.parent === b.parent;

function claim(state: Document | null, command: Extract<DocumentCommand, { type: "Claim" }>): Decision<DocumentEvent> {
  const linked = { type: "DocumentLinked", source: command.source } as const;
  if (!state) return emit<DocumentEvent>({ type: "DocumentClaimed", ...command.claim }, linked);
  const events: DocumentEvent[] = state.sources.some((source) => isSame(source, command.source)) ? [] : [linked];
  if (state.run < command.claim.run && needsWork(state, command.tools)) {
    const staysUnread = state.unread?.extractor === command.tools.extractor;
    events.push({ type: "DocumentReclaimed", ...command.claim, ...(staysUnread && { staysUnread }) });
  }
  return { events };
}

const PICTURE_STAGES: readonly Progress["type"][] = ["DocumentDescribed", "DocumentChunked", "DocumentIndexed"];

function isRecorded(
  { text, references, labels, picture, parts, batches, vectors, unread }: Document,
  progress: Progress,
): boolean {
  if (unread && !(unread.isPicture && PICTURE_STAGES.includes(progress.type))) return true;
  switch (progress.type) {
    case "DocumentExtracted":
      return text !== undefined;
    case "DocumentReferencesFound":
      return references?.pattern === progress.pattern;
    case "DocumentLabelled":
      return labels?.pack === progress.pack && labels.heads === progress.heads;

    case "DocumentDescribed":
      return picture !== undefined;
    case "DocumentChunked":
      return parts !== undefined;
    case "DocumentBatchIndexed":
    case "DocumentIndexed":
      return batches?.[progress.batch]?.model === progress.model;
    case "DocumentUnread":
      // A failure to bring a document up to date does not take it out of search.
      return vectors !== undefined;
  }
}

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
  DocumentDescribed: "picture",
  DocumentChunked: "parts",

  DocumentUnread: "unread",
} as const satisfies Partial<Record<Progress["type"], keyof Document>>;

function withBatch({ parts, batches: before = [] }: Document, number: number, batch: Batch): Partial<Document> {
  const batches = before.toSpliced(number, 1, batch);
  if (!parts || batches.length < batchCount(parts)) return { batches };
  return { batches, vectors: { model: batches.every(({ model }) => model === batch.model) ? batch.model : undefined } };
}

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
        ...(!event.staysUnread && { unread: undefined, ...(state.picture && UNDESCRIBED) }),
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

function evolve(state: Document | null, event: DocumentEvent): Document {
  const before = state ?? UNCLAIMED;
  const { job, run, epoch, sources } = before;
  const next: Document =
    event.type === "DocumentErased"
      ? { status: "erased", job, run, epoch, sources, isErased: true }
      : { ...before, ...change(before, event) };
  return { ...next, status: statusOf(next) };
}

export const document: Decider<Document, DocumentCommand, DocumentEvent> & NodeKind<Document, DocumentEvent> = {
  category: "document",
  ...builtIn({ nodeType: "Document", paths: /^[^/]+\/_Ingest\/[^/]+\/[0-9a-f]{64}$/, evolveListed: evolve }),
  evolve,

  decide(state, command, circumstances) {
    const { path } = circumstances;
    if (command.type === "Claim") return claim(state, command);
    // An attachment may be erased with its holder before any job has claimed it.
    if (command.type === "Erase") {
      if (state?.isErased || (state?.text?.children ?? 0) > command.attachments) return nothing;
      return emit({ type: "DocumentErased", approvedBy: command.approvedBy });
    }
    if (!state) return notFound(path);
    if (command.type === "Unlink") return emit({ type: "DocumentUnlinked", file: command.file });
    if (command.type === "Reparse") {
      if (state.unread) return emit({ type: "DocumentReclaimed", ...command.claim, password: command.password });
      return refuse("Conflict", `${path} is ${state.status}. Only a document that could not be read is parsed again.`);
    }
    if (command.type === "Annotate" || command.type === "Withdraw") {
      return state.isErased ? nothing : decideAnnotation(state.annotations ?? [], command, circumstances);
    }
    if (command.type === "Relabel") {
      const isDue = state.labels?.content.hash === command.replaces && state.labels.heads !== command.labelling.heads;
      return isDue ? emit({ type: "DocumentLabelled", ...command.labelling, epoch: state.epoch }) : nothing;
    }
    const { lease, progress } = command;
    if (state.isErased) return refuse("StaleLease", `${path} has been erased.`);
    if (lease.job !== state.job || lease.epoch < state.epoch) {
      return refuse("StaleLease", `${path} has passed to ${state.job}, epoch ${state.epoch}.`);
    }
    return isRecorded(state, progress) ? nothing : emit({ ...progress, epoch: lease.epoch });
  },
};
