import type { ReadContent } from "../document/content.ts";
import type { Address, Labels, Organisation, Person, Span } from "../document/labels.ts";
import type { Document } from "../document/state.ts";
import { foldedText } from "../document/words.ts";
import { annotationPathOf, type Correction, type EntityCorrection } from "./annotation.ts";

/** `correction` is the node of the annotation that made a label. Without one, the model made it. */
type Made<Label> = Label & Readonly<{ correction?: string }>;

export type CorrectedLabels = Readonly<{
  model: string;
  messageType: Made<NonNullable<Labels["messageType"]>> | null;
  persons: readonly Made<Person>[];
  organisations: readonly Made<Organisation>[];
  addresses: readonly Made<Address>[];
}>;

export type Applied = Correction & Readonly<{ path: string }>;

type Entity = Person | Organisation | Address;

export const nameOf = (entity: Entity): string => ("text" in entity ? entity.text : entity.name);

const overlap = (a: Span, b: Span): boolean => a[0] < b[1] && b[0] < a[1];
const touches = (span: Span, others: readonly Span[]): boolean => others.some((other) => overlap(span, other));
const byStart = (a: Span | undefined, b: Span | undefined): number => (a?.[0] ?? 0) - (b?.[0] ?? 0);

/** A model may find a word more or less of a name than the correction has. */
function isFormOf(name: string, other: string): boolean {
  const [a, b] = [` ${foldedText(name)} `, ` ${foldedText(other)} `];
  return a.includes(b) || b.includes(a);
}

/** The labels of one kind after a correction of that kind. `make` gives the corrected label at these places. */
function amended<Label extends Entity>(
  labels: readonly Label[],
  { name, spans, isFalse }: EntityCorrection,
  make: (spans: readonly Span[]) => Label,
): readonly Label[] {
  const same = labels.filter((one) => one.spans.some((span) => touches(span, spans)) && isFormOf(nameOf(one), name));
  const elsewhere = (label: Label) => label.spans.filter((span) => !touches(span, spans));
  const others = labels
    .filter((label) => !same.includes(label))
    .map((label) => ({ ...label, spans: elsewhere(label) }))
    .filter((label) => label.spans.length > 0);
  if (isFalse) return others;
  const corrected = make([...spans, ...same.flatMap(elsewhere)].sort(byStart));
  return [...others, corrected].sort((a, b) => byStart(a.spans[0], b.spans[0]));
}

function correct(labels: CorrectedLabels, { path, ...correction }: Applied): CorrectedLabels {
  const sure = { confidence: 1, correction: path };
  if (correction.about === "messageType") return { ...labels, messageType: { name: correction.class, ...sure } };
  const { about, name, class: chosen = "", isFalse } = correction;
  // What was taken for a person and is an organisation needs one correction, not two.
  const after = <Label extends Entity>(kind: string, all: readonly Label[], make: (spans: readonly Span[]) => Label) =>
    kind === about
      ? amended(all, correction, make)
      : all.filter((one) => isFalse || foldedText(nameOf(one)) !== foldedText(name));
  return {
    ...labels,
    persons: after("person", labels.persons, (spans) => ({ name, role: chosen, roleConfidence: 1, spans, ...sure })),
    organisations: after("organisation", labels.organisations, (spans) => ({ name, spans, ...sure })),
    addresses: after("address", labels.addresses, (spans) => ({ text: name, kind: chosen, spans, ...sure })),
  };
}

/** Of two corrections of one label, the later wins. */
export const withCorrections = (labels: Labels, corrections: readonly Applied[]): CorrectedLabels =>
  corrections.reduce<CorrectedLabels>(correct, labels);

/** A document's labels as everyone sees them, and its corrections. Nothing if it has no labels, or has been erased. */
export async function readLabels(path: string, { labels, annotations = [] }: Document, readContent: ReadContent) {
  const found = labels && (await readContent(path, "labels", labels.content));
  if (!found) return undefined;
  const read = annotations
    .filter(({ corrects }) => corrects)
    .map(async (annotation): Promise<Applied[]> => {
      const remark = await readContent(path, "remark", annotation.content);
      return remark && "correction" in remark
        ? [{ ...remark.correction, path: annotationPathOf(path, annotation) }]
        : [];
    });
  const corrections = (await Promise.all(read)).flat();
  return { labels: withCorrections(found, corrections), corrections };
}
