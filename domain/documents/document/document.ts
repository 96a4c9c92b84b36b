import { type Decider, type Decision, emit, notFound, nothing, refuse } from "../../kernel/decider.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";
import { type AnnotationCommand, decideAnnotation } from "../annotation/annotation.ts";
import {
  type Claim,
  type Document,
  type DocumentEvent,
  evolve,
  isSameLabeller,
  type Labelling,
  type Progress,
  type Source,
} from "./state.ts";

export type Lease = Readonly<{ job: string; epoch: number }>;

/** The versions and settings that a run uses. A document that was processed with others is brought up to date. */
export type Tools = Readonly<{
  extractor: string;
  pack: string;
  embeddingModel: string;
  referencePattern?: string | undefined;
  pictureVersion?: string | undefined;
}>;

export type DocumentCommand =
  | { type: "Claim"; claim: Claim; source: Source; tools: Tools }
  | { type: "Reparse"; claim: Claim; password: string | undefined }
  /**
   * Does nothing if a parse has found more attachments than the caller has handled, because their list would be lost.
   */
  | { type: "Erase"; approvedBy: readonly string[]; attachments: number }
  | { type: "Unlink"; file: string }
  /**
   * Needs no lease. `replaces` is the hash of the labels that the caller read, so newer labels are never overwritten.
   */
  | { type: "Relabel"; labelling: Labelling; replaces: string }
  | AnnotationCommand
  | { type: "Record"; lease: Lease; progress: Progress };

/** The namespace of a binding's documents, each of which has its SHA-256 as its id. */
export const collectionPath = (partition: string, binding: string): string => `${partition}/_Ingest/${binding}`;

/** Whether it is a picture that has no description, or one from other kinds or another local model. */
export const needsDescription = ({ unread, text, picture }: ListedDocument, { pictureVersion }: Tools): boolean =>
  (unread ?? text)?.isPicture === true && (!picture || picture.version !== (pictureVersion ?? picture.version));

export function needsWork(state: ListedDocument, tools: Tools): boolean {
  const { isErased, unread, references, labels, vectors } = state;
  if (isErased) return false;
  if (needsDescription(state, tools)) return true;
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
      return labels?.pack === progress.pack && isSameLabeller(labels, progress);
    case "DocumentDescribed":
      return picture !== undefined && picture.version === progress.version;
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

/** A reader of a document may not be allowed to see all of its places, so its node lists none. */
export type ListedDocument = Omit<Document, "sources">;

const shown = ({ sources: _, ...rest }: Document): ListedDocument => rest;

export const document: Decider<Document, DocumentCommand, DocumentEvent> & NodeKind<Document, DocumentEvent> = {
  category: "document",
  content: { holderOf: (path) => path, erases: ({ type }) => type === "DocumentErased" },
  ...builtIn<ListedDocument, DocumentEvent>({
    nodeType: "Document",
    paths: /^[^/]+\/_Ingest\/[^/]+\/[0-9a-f]{64}$/,
    evolveListed: (listed, event) => shown(evolve(listed && { ...listed, sources: [] }, event)),
  }),
  body: (state) => ({ nodeType: "Document", content: shown(state) }),
  evolve,

  decide(state, command, circumstances) {
    const { path } = circumstances;
    if (command.type === "Claim") return claim(state, command);
    // An attachment may be erased with its parent before any job has claimed it.
    if (command.type === "Erase") {
      if (state?.isErased || (state?.text?.children ?? 0) > command.attachments) return nothing;
      const { approvedBy } = command;
      // A copy that inherits an erasure has never been read, by a parser or by a job.
      return emit({
        type: "DocumentErased",
        approvedBy,
        ...(state && approvedBy.length > 0 && { withholdsReaders: true }),
        ...(state?.annotations?.some(({ isOfField }) => isOfField) && { hadTaught: true }),
      });
    }
    if (!state) return notFound(path);
    if (command.type === "Unlink") return emit({ type: "DocumentUnlinked", file: command.file });
    if (command.type === "Reparse") {
      if (state.unread) return emit({ type: "DocumentReclaimed", ...command.claim, password: command.password });
      return refuse(
        "Conflict",
        `${path} is ${state.status}. Only a document that could not be read can be parsed again.`,
      );
    }
    if (command.type === "Annotate" || command.type === "Withdraw") {
      return state.isErased ? nothing : decideAnnotation(state.annotations ?? [], command, circumstances);
    }
    if (command.type === "Relabel") {
      const isDue = state.labels?.content.hash === command.replaces && !isSameLabeller(state.labels, command.labelling);
      return isDue ? emit({ type: "DocumentLabelled", ...command.labelling, epoch: state.epoch }) : nothing;
    }
    const { lease, progress } = command;
    if (state.isErased) return refuse("StaleLease", `${path} has been erased.`);
    if (lease.job !== state.job || lease.epoch < state.epoch) {
      return refuse("StaleLease", `${path} is now claimed by ${state.job}, epoch ${state.epoch}.`);
    }
    return isRecorded(state, progress) ? nothing : emit({ ...progress, epoch: lease.epoch });
  },
};
