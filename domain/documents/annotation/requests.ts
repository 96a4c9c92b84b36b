import { z } from "zod";
import type { LabelSet } from "../labelling/taxonomy.ts";
import type { Correction } from "./annotation.ts";
import type { CorrectedLabels } from "./corrected-labels.ts";
import { falseSubject, NAME_LENGTH_MAX, subjectOf } from "./subject.ts";

/** A name as it appears in the text or in a label, or its span. */
const place = z.union([z.string().trim().min(1).max(NAME_LENGTH_MAX), z.tuple([z.int(), z.int()]).readonly()]);

export const correctionRequest = z.union(
  [
    z.strictObject({ messageType: z.string() }),
    z.strictObject({ person: place, role: z.string() }),
    z.strictObject({ organisation: place }),
    z.strictObject({ address: place, kind: z.string() }),
    z.strictObject({ notPerson: place }),
    z.strictObject({ notOrganisation: place }),
    z.strictObject({ notAddress: place }),
  ],
  "Give one of: messageType; person and role; organisation; address and kind; notPerson; notOrganisation; notAddress.",
);
/** A correction of one label. Name a person, organisation or address by its text, or by its span. */
export type CorrectionRequest = z.output<typeof correctionRequest>;

export const SET_OF = {
  messageType: "messageTypes",
  person: "roles",
  address: "addressKinds",
  organisation: undefined,
} as const satisfies Record<Correction["about"], LabelSet | undefined>;

/** Finds the entity that a request refers to. A correction can only name something that the text contains. */
export function correctionFor(request: CorrectionRequest, text: string, labels: CorrectedLabels): Correction {
  const document = { text, labels };
  if ("messageType" in request) return { about: "messageType", class: request.messageType };
  if ("person" in request) return { ...subjectOf(document, "person", request.person), class: request.role };
  if ("organisation" in request) return subjectOf(document, "organisation", request.organisation);
  if ("address" in request) return { ...subjectOf(document, "address", request.address), class: request.kind };
  if ("notPerson" in request) return falseSubject(document, "person", request.notPerson);
  if ("notOrganisation" in request) return falseSubject(document, "organisation", request.notOrganisation);
  return falseSubject(document, "address", request.notAddress);
}
