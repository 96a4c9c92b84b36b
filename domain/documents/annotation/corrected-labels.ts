import type { ReadContent, StoredLabels } from "../document/content.ts";
import {
  type Address,
  type Labels,
  liesWithin,
  type Organisation,
  type Person,
  type Span,
  touches,
} from "../document/labels.ts";
import type { Document } from "../document/state.ts";
import { foldedText } from "../document/words.ts";
import { applicableFields } from "../fields/applicable.ts";
import type { Field } from "../fields/field.ts";
import { annotationPathOf, type Correction, type EntityCorrection, type LabelCorrection } from "./annotation.ts";
import { SURE_FROM } from "./sureness.ts";

/** `correction` is the path of the annotation that produced the label. It is absent if the model produced it. */
type Made<Label> = Label & Readonly<{ correction?: string }>;

type Classified = Readonly<{
  model: string;
  messageType: Made<NonNullable<Labels["messageType"]>> | null;
  persons: readonly Made<Person>[];
  organisations: readonly Made<Organisation>[];
  addresses: readonly Made<Address>[];
}>;

export type CorrectedLabels = Classified & Readonly<{ fields: Readonly<Record<string, Made<Field>>> }>;

/** A correction, with the path and time of its annotation. */
export type Applied<Kind = Correction> = Kind & Readonly<{ path: string; at: string }>;

export type Entity = Made<Person | Organisation | Address>;

export const nameOf = (entity: Entity): string => ("text" in entity ? entity.text : entity.name);

export const isSameName = (name: string, other: string): boolean => foldedText(name) === foldedText(other);

/** Whether a name has all the words of another, in a row. */
export const holdsName = (name: string, other: string): boolean =>
  ` ${foldedText(name)} `.includes(` ${foldedText(other)} `);

const byStart = (a: Span | undefined, b: Span | undefined): number => (a?.[0] ?? 0) - (b?.[0] ?? 0);

/** Whether a label refers to the entity that a correction names. The model's name may have a word more or fewer. */
function isCorrectedBy(label: Entity, { name, spans, apart = [] }: EntityCorrection): boolean {
  if (label.spans.some((span) => touches(span, apart))) return false;
  const touched = label.spans.filter((span) => touches(span, spans));
  if (touched.length === 0) return !label.correction && isSameName(nameOf(label), name);
  if (holdsName(name, nameOf(label))) return true;
  // A label with a longer name matches only if the whole name appears at this span. Otherwise it belongs to a namesake.
  const isFullHere = (span: Span) =>
    span[1] - span[0] >= nameOf(label).length && !spans.some((corrected) => liesWithin(span, corrected));
  return holdsName(nameOf(label), name) && touched.some(isFullHere);
}

/** Applies a correction to the labels of its kind. `make` builds the corrected label for the given spans. */
function amended<Label extends Entity>(
  labels: readonly Label[],
  correction: EntityCorrection,
  make: (spans: readonly Span[]) => Label,
): readonly Label[] {
  const { spans, isFalse } = correction;
  const same = labels.filter((label) => isCorrectedBy(label, correction));
  const elsewhere = (label: Label) => label.spans.filter((span) => !touches(span, spans));
  const others = labels
    .filter((label) => !same.includes(label))
    .map((label) => ({ ...label, spans: elsewhere(label) }))
    .filter((label) => label.spans.length > 0);
  const corrected = isFalse ? [] : [make([...spans, ...same.flatMap(elsewhere)].sort(byStart))];
  return [...others, ...corrected].sort((a, b) => byStart(a.spans[0], b.spans[0]));
}

/**
 * Drops the label of another kind, so that one correction is enough to turn a person into an organisation. The model may
 * also have labelled a part of the name. An address keeps such labels, since it can include its addressee.
 */
function withoutMistaken<Label extends Entity>(labels: readonly Label[], { about, name, spans }: EntityCorrection) {
  const isWhole = (label: Label) => isSameName(nameOf(label), name) && label.spans.some((span) => touches(span, spans));
  const isPart = (label: Label) =>
    about !== "address" &&
    !label.correction &&
    label.spans.every((span) => spans.some((whole) => liesWithin(span, whole)));
  return labels.filter((label) => !isWhole(label) && !isPart(label));
}

function correct(labels: Classified, { path, ...correction }: Applied<LabelCorrection>): Classified {
  const sure = { confidence: 1, correction: path };
  if (correction.about === "messageType") return { ...labels, messageType: { name: correction.class, ...sure } };
  const { about, name, class: chosen = "", isFalse } = correction;
  const after = <Label extends Entity>(kind: string, all: readonly Label[], make: (spans: readonly Span[]) => Label) =>
    kind === about ? amended(all, correction, make) : isFalse ? all : withoutMistaken(all, correction);
  return {
    ...labels,
    persons: after("person", labels.persons, (spans) => ({ name, role: chosen, roleConfidence: 1, spans, ...sure })),
    organisations: after("organisation", labels.organisations, (spans) => ({ name, spans, ...sure })),
    addresses: after("address", labels.addresses, (spans) => ({ text: name, kind: chosen, spans, ...sure })),
  };
}

/** Of two corrections of one label, the later wins. */
export function withCorrections(
  { fields: found = {}, ...stored }: StoredLabels,
  corrections: readonly Applied[],
): CorrectedLabels {
  const labels = corrections.filter((one) => one.about !== "field").reduce<Classified>(correct, stored);
  const { name, confidence = 0, correction } = labels.messageType ?? {};
  const type = { name, isDoubtful: confidence < SURE_FROM, isCorrected: correction !== undefined };
  const fields = new Map<string, Made<Field>>(Object.entries(applicableFields(found, type)));
  for (const { name, to, path } of corrections.filter((one) => one.about === "field")) {
    if (to) fields.set(name, { ...to, confidence: 1, correction: path });
    else fields.delete(name);
  }
  return { ...labels, fields: Object.fromEntries(fields) };
}

/**
 * Reads a document's corrected labels and its corrections. Returns undefined if it has no labels or has been erased.
 */
export async function readLabels(path: string, { labels, annotations = [] }: Document, readContent: ReadContent) {
  const found = labels && (await readContent(path, "labels", labels.content));
  if (!found) return undefined;
  const read = annotations
    .filter(({ corrects }) => corrects)
    .map(async (annotation): Promise<Applied[]> => {
      const remark = await readContent(path, "remark", annotation.content);
      return remark && "correction" in remark
        ? [{ ...remark.correction, path: annotationPathOf(path, annotation), at: annotation.at }]
        : [];
    });
  const corrections = (await Promise.all(read)).flat();
  return { labels: withCorrections(found, corrections), corrections };
}
