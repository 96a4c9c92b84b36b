import { fullest, type Span } from "../document/labels.ts";
import type { CorrectedLabels } from "./corrected-labels.ts";

/** A label of which the model is unsure. A `role` is uncertain where the person is not. */
export type UncertainLabel = Readonly<{
  about: "messageType" | "role" | "person" | "organisation" | "address";
  /** Of the person, organisation or address. */
  name?: string;
  /** The message type, role or kind that the model chose. */
  class?: string;
  /** The fullest mention, by which a correction can name the label. */
  span?: Span | undefined;
  confidence: number;
  /** From 0 to 1. */
  usefulness: number;
}>;

export const SURE_FROM = 0.8;
const LABELS_PER_DOCUMENT = 10;

/** Roles and types differ most from one office to the next, and their heads have the fewest examples. */
const WORTH: Record<UncertainLabel["about"], number> = {
  role: 1,
  messageType: 1,
  person: 0.8,
  address: 0.5,
  organisation: 0.5,
};

/** Each further answer about one document teaches less than the first about another. */
const REPEAT_FACTOR = 0.8;

/** Most useful first. */
export function uncertainLabelsIn({
  messageType,
  persons,
  organisations,
  addresses,
}: CorrectedLabels): readonly UncertainLabel[] {
  const all: Omit<UncertainLabel, "usefulness">[] = [
    ...(messageType
      ? [{ about: "messageType", class: messageType.name, confidence: messageType.confidence } as const]
      : []),
    ...persons.map(({ name, role, spans, confidence, roleConfidence }) =>
      roleConfidence < confidence
        ? ({ about: "role", name, class: role, span: fullest(spans), confidence: roleConfidence } as const)
        : ({ about: "person", name, class: role, span: fullest(spans), confidence } as const),
    ),
    ...organisations.map(
      ({ name, spans, confidence }) => ({ about: "organisation", name, span: fullest(spans), confidence }) as const,
    ),
    ...addresses.map(
      ({ text, kind, spans, confidence }) =>
        ({ about: "address", name: text, class: kind, span: fullest(spans), confidence }) as const,
    ),
  ];
  return all
    .filter(({ confidence }) => confidence < SURE_FROM)
    .map((label) => ({ ...label, usefulness: WORTH[label.about] * (1 - label.confidence) }))
    .sort((a, b) => b.usefulness - a.usefulness)
    .slice(0, LABELS_PER_DOCUMENT)
    .map((label, rank) => ({ ...label, usefulness: Math.round(1e3 * label.usefulness * REPEAT_FACTOR ** rank) / 1e3 }));
}
