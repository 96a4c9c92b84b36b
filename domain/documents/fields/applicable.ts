import type { Field, StoredField } from "./field.ts";

/** The document's message type. It `isDoubtful` if the classifier was unsure, and `isCorrected` if a person set it. */
type Typed = Readonly<{ name: string | undefined; isDoubtful: boolean; isCorrected: boolean }>;

/** A document that has this many fields of one message type, each this sure, is read as that type too. */
const PROOF = { fields: 2, confidence: 0.7 };

/** The fields that a document shows: those of its message type, and of any other type that it may have. */
export function applicableFields(
  stored: Readonly<Record<string, StoredField>>,
  { name, isDoubtful, isCorrected }: Typed,
): Readonly<Record<string, Field>> {
  const sure = Object.values(stored).filter(({ confidence }) => confidence >= PROOF.confidence);
  const isProven = (type: string) =>
    !isCorrected && sure.filter(({ messageTypes }) => messageTypes?.includes(type)).length >= PROOF.fields;
  // Every letter has a sender or a heading, so a name is no sign of another type.
  const isPossible = (type: string) =>
    isDoubtful && Object.values(stored).some((field) => field.type !== "name" && field.messageTypes?.includes(type));
  const applies = (type: string) => type === name || isPossible(type) || isProven(type);
  return Object.fromEntries(
    Object.entries(stored).flatMap(([key, { messageTypes, ...field }]) =>
      !messageTypes || messageTypes.some(applies) ? [[key, field]] : [],
    ),
  );
}
