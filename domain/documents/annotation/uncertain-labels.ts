import { fullest, type Span } from "../document/labels.ts";
import { valueText } from "../fields/field.ts";
import type { CorrectedLabels } from "./corrected-labels.ts";
import { SURE_FROM } from "./sureness.ts";

/**
 * A label of which the model is unsure. `about` is `role` if the model is less sure of a person's role than of the
 * person.
 */
export type UncertainLabel = Readonly<{
  about: "messageType" | "role" | "person" | "organisation" | "address" | "field";
  /** The name of the person, organisation or field, or the text of the address. */
  name?: string;
  /** The message type, role or kind that the model chose. */
  class?: string;
  /** The value of the field, with its currency if it has one. */
  value?: string;
  /** The span of the longest mention, which a correction can use to identify the label. */
  span?: Span | undefined;
  confidence: number;
  /** How much the model is expected to learn from a correction of this label, from 0 to 1. */
  usefulness: number;
}>;

const LABELS_PER_DOCUMENT = 10;

/** Roles and message types vary most between organisations, and their heads have the fewest examples. */
const WORTH: Record<UncertainLabel["about"], number> = {
  role: 1,
  messageType: 1,
  person: 0.8,
  field: 0.8,
  address: 0.5,
  organisation: 0.5,
};

/** A further correction in the same document teaches less than the first correction in another. */
const REPEAT_FACTOR = 0.8;

/** A document's uncertain labels, most useful first. */
export function uncertainLabelsIn({
  messageType,
  persons,
  organisations,
  addresses,
  fields,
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
    ...Object.entries(fields).map(
      ([name, field]) =>
        ({ about: "field", name, value: valueText(field), span: field.span, confidence: field.confidence }) as const,
    ),
  ];
  return all
    .filter(({ confidence }) => confidence < SURE_FROM)
    .map((label) => ({ ...label, usefulness: WORTH[label.about] * (1 - label.confidence) }))
    .sort((a, b) => b.usefulness - a.usefulness)
    .slice(0, LABELS_PER_DOCUMENT)
    .map((label, rank) => ({ ...label, usefulness: Math.round(1e3 * label.usefulness * REPEAT_FACTOR ** rank) / 1e3 }));
}
