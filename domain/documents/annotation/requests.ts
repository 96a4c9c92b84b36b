import { z } from "zod";
import { isStorableText } from "../../kernel/json.ts";
import { VALUE_LENGTH_MAX } from "../fields/field.ts";
import { type LabelSet, labelName } from "../labelling/taxonomy.ts";
import type { LabelCorrection } from "./annotation.ts";
import type { CorrectedLabels } from "./corrected-labels.ts";
import { falseSubject, NAME_LENGTH_MAX, subjectOf } from "./subject.ts";

/** A name as it appears in the text or in a label, or its span. */
const place = z.union([z.string().trim().min(1).max(NAME_LENGTH_MAX), z.tuple([z.int(), z.int()]).readonly()]);

const fieldName = labelName.max(60);

export const correctionRequest = z.union(
  [
    z.strictObject({ messageType: z.string() }),
    z.strictObject({ person: place, role: z.string() }),
    z.strictObject({ organisation: place }),
    z.strictObject({ address: place, kind: z.string() }),
    z.strictObject({ notPerson: place }),
    z.strictObject({ notOrganisation: place }),
    z.strictObject({ notAddress: place }),
    z.strictObject({ field: fieldName, value: z.string().trim().min(1).max(VALUE_LENGTH_MAX).refine(isStorableText) }),
    z.strictObject({ notField: fieldName }),
  ],
  "Give one of: messageType; person and role; organisation; address and kind; notPerson; notOrganisation; notAddress; field and value; notField.",
);
/** A correction of one label or field. Name a person, organisation or address by its text, or by its span. */
export type CorrectionRequest = z.output<typeof correctionRequest>;

export const SET_OF = {
  messageType: "messageTypes",
  person: "roles",
  address: "addressKinds",
  organisation: undefined,
} as const satisfies Record<LabelCorrection["about"], LabelSet | undefined>;

/** Finds the entity that a request refers to. A correction can only name something that the text contains. */
export function correctionFor(
  request: Exclude<CorrectionRequest, { field: string } | { notField: string }>,
  text: string,
  labels: CorrectedLabels,
): LabelCorrection {
  const document = { text, labels };
  if ("messageType" in request) return { about: "messageType", class: request.messageType };
  if ("person" in request) return { ...subjectOf(document, "person", request.person), class: request.role };
  if ("organisation" in request) return subjectOf(document, "organisation", request.organisation);
  if ("address" in request) return { ...subjectOf(document, "address", request.address), class: request.kind };
  if ("notPerson" in request) return falseSubject(document, "person", request.notPerson);
  if ("notOrganisation" in request) return falseSubject(document, "organisation", request.notOrganisation);
  return falseSubject(document, "address", request.notAddress);
}
