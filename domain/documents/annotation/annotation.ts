import { type Circumstances, type Decision, type DomainEvent, emit, nothing, refuse } from "../../kernel/decider.ts";
import type { ContentRange } from "../../kernel/node/content.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";
import type { Span } from "../document/labels.ts";
import { type Chunking, parsePartPath, partPathOf } from "../document/parts.ts";
import type { FieldCorrection } from "../fields/corrections.ts";
import type { EntityKind } from "../labelling/spans.ts";

/**
 * A correction refers to spans of the text, not to a model's label, so it still applies when a later model labels the
 * text differently.
 */
export type EntityCorrection = Readonly<{
  about: EntityKind;
  name: string;
  spans: readonly Span[];
  /** The mentions of namesakes: other entities with a form of this name, which the correction does not change. */
  apart?: readonly Span[] | undefined;
  /** The role or kind. An organisation has none. */
  class?: string | undefined;
  /** The spans do not name an entity of this kind. */
  isFalse?: true | undefined;
  /** The model had found the entity with high confidence, so at most its role or kind was wrong. */
  wasFound?: boolean | undefined;
}>;

/** A correction from which the heads learn. */
export type LabelCorrection = EntityCorrection | Readonly<{ about: "messageType"; class: string }>;

export type Correction = LabelCorrection | FieldCorrection;

/** The note or correction of an annotation. It is personal data, so it is stored in the document's content stream. */
export type Remark = Readonly<{ note: string } | { correction: Correction }>;

/** `isOfField` marks the correction of a field, which trains no head. */
type Placed = Readonly<{ id: string; part: number; corrects: boolean; isOfField?: true; content: ContentRange }>;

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
    return refuse(
      "TooLarge",
      `${path} has ${ANNOTATIONS_MAX} annotations already, which is the limit. Withdraw one before you add another.`,
    );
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

/**
 * Reserves the paths of annotations, so that no other node is created there. Their events are in the document's stream.
 */
export const partAnnotation: NodeKind<never, DomainEvent> = {
  category: "part",
  ...builtIn<never, DomainEvent>({
    nodeType: "PartAnnotation",
    paths: /^[^/]+\/_Ingest\/[^/]+\/[0-9a-f]{64}\/_DocumentPart\/[^/]+\/_PartAnnotation\/[^/]+$/,
    evolveListed: () => null,
  }),
  evolve: () => null,
};

/** The path of the annotated document, if `path` is an annotation's. */
export const annotatedBy = (path: string): string | undefined =>
  partAnnotation.owns(path) ? parsePartPath(path.replace(/\/_PartAnnotation\/[^/]+$/, ""))?.owner : undefined;
