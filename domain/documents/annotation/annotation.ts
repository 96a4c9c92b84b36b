import { type Circumstances, type Decision, type DomainEvent, emit, nothing, refuse } from "../../kernel/decider.ts";
import type { ContentRange } from "../../kernel/node/content.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";
import type { Span } from "../document/labels.ts";
import { type Chunking, parsePartPath, partPathOf } from "../document/parts.ts";
import type { EntityKind } from "../labelling/spans.ts";

/** Tied to places in the text, and not to a model's label, so that it holds whatever a later model finds there. */
export type EntityCorrection = Readonly<{
  about: EntityKind;
  name: string;
  spans: readonly Span[];
  /** The mentions of namesakes: others whose names are forms of this one, and whom the correction leaves alone. */
  apart?: readonly Span[] | undefined;
  /** The role or kind. An organisation has none. */
  class?: string | undefined;
  /** There is no such thing at these places. */
  isFalse?: true | undefined;
  /** The model had found it and was sure of that, so at most its role or kind was wrong. */
  wasFound?: boolean | undefined;
}>;

export type Correction = EntityCorrection | Readonly<{ about: "messageType"; class: string }>;

/** What an annotation says. It is personal data, and lies in the document's content stream. */
export type Remark = Readonly<{ note: string } | { correction: Correction }>;

type Placed = Readonly<{ id: string; part: number; corrects: boolean; content: ContentRange }>;

/** What a document's state holds of an annotation. */
export type Annotation = Placed & Readonly<{ by: string; at: string }>;

export type AnnotationCommand = ({ type: "Annotate" } & Placed) | { type: "Withdraw"; id: string };

export type AnnotationEvent =
  ({ type: "DocumentAnnotated" } & Annotation) | { type: "DocumentAnnotationWithdrawn"; id: string; corrects: boolean };

const ANNOTATIONS_MAX = 1_000;

export function decideAnnotation(
  annotations: readonly Annotation[],
  command: AnnotationCommand,
  { path, actor, nowMs }: Circumstances,
): Decision<AnnotationEvent> {
  const known = annotations.find(({ id }) => id === command.id);
  if (command.type === "Withdraw") {
    return known ? emit({ type: "DocumentAnnotationWithdrawn", id: known.id, corrects: known.corrects }) : nothing;
  }
  if (known) return nothing;
  if (annotations.length >= ANNOTATIONS_MAX) {
    return refuse("TooLarge", `${path} has ${ANNOTATIONS_MAX} annotations already. Withdraw some.`);
  }
  return emit({ ...command, type: "DocumentAnnotated", by: actor, at: new Date(nowMs).toISOString() });
}

export function evolveAnnotations(annotations: readonly Annotation[], event: AnnotationEvent): readonly Annotation[] {
  if (event.type === "DocumentAnnotationWithdrawn") return annotations.filter(({ id }) => id !== event.id);
  const { type, ...annotation } = event;
  return [...annotations, annotation];
}

/** The last part that starts at or before an offset in the text. */
export const partHolding = (offset: number, { length, overlap, count }: Chunking): number =>
  Math.min(count - 1, Math.floor(offset / (length - overlap)));

export const annotationPathOf = (document: string, { part, id }: Placed): string =>
  `${partPathOf(document, part)}/_PartAnnotation/${id}`;

/** Keeps other nodes out of an annotation's place. Its events are its document's. */
export const partAnnotation: NodeKind<never, DomainEvent> = {
  category: "part",
  ...builtIn<never, DomainEvent>({
    nodeType: "PartAnnotation",
    paths: /^[^/]+\/_Ingest\/[^/]+\/[0-9a-f]{64}\/_DocumentPart\/[^/]+\/_PartAnnotation\/[^/]+$/,
    evolveListed: () => null,
  }),
  evolve: () => null,
};

/** The document on which this path names an annotation. */
export const annotatedBy = (path: string): string | undefined =>
  partAnnotation.owns(path) ? parsePartPath(path.replace(/\/_PartAnnotation\/[^/]+$/, ""))?.owner : undefined;
