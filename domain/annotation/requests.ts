import { z } from "zod";
import type { Span } from "../document/labels.ts";
import { foldedText, literally } from "../document/words.ts";
import { HeddleError } from "../errors.ts";
import { nameAt } from "../labelling/merging.ts";
import type { EntityKind } from "../labelling/spans.ts";
import type { LabelSet } from "../labelling/taxonomy.ts";
import type { Correction } from "./annotation.ts";
import { type CorrectedLabels, nameOf } from "./corrected-labels.ts";
import { SURE_FROM } from "./doubts.ts";

const NAME_LENGTH_MAX = 300;

/** As it stands in the text or in a label, or its span. */
const place = z.union([z.string().trim().min(1).max(NAME_LENGTH_MAX), z.tuple([z.int(), z.int()]).readonly()]);
type Place = z.output<typeof place>;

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
export type CorrectionRequest = z.output<typeof correctionRequest>;

export const SET_OF = {
  messageType: "messageTypes",
  person: "roles",
  address: "addressKinds",
  organisation: undefined,
} as const satisfies Record<Correction["about"], LabelSet | undefined>;

const invalid = (message: string) => new HeddleError("InvalidArgument", message);

/** Whole words, whatever their case, and whatever breaks or commas lie between them. */
function occurrences(text: string, name: string): Span[] {
  const words = name
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(literally);
  const pattern = new RegExp(`(?<![\\p{L}\\d])${words.join("[\\s,]+")}(?![\\p{L}\\d])`, "giu");
  return words.length === 0 ? [] : Array.from(text.matchAll(pattern), (hit) => [hit.index, hit.index + hit[0].length]);
}

/** Finds what a request speaks of. A correction can only name what the text contains. */
export function correctionFor(request: CorrectionRequest, text: string, labels: CorrectedLabels): Correction {
  const ofKind = { person: labels.persons, organisation: labels.organisations, address: labels.addresses };
  const labelAt = (about: EntityKind, given: Place) =>
    ofKind[about].find((label) =>
      typeof given === "string"
        ? foldedText(nameOf(label)) === foldedText(given)
        : label.spans.some(([start, end]) => start === given[0] && end === given[1]),
    );

  const found = (about: EntityKind, given: Place) => {
    const label = labelAt(about, given);
    if (label) {
      const wasFound = label.confidence >= SURE_FROM && !label.correction;
      return { about, name: nameOf(label), spans: label.spans, wasFound };
    }
    const spans = typeof given === "string" ? occurrences(text, given) : [given];
    const [span] = spans;
    if (!span)
      throw invalid(`The document does not contain that ${about}. Spell it as the text does, or give its span.`);
    const fits = span[0] >= 0 && span[1] <= text.length && span[1] - span[0] <= NAME_LENGTH_MAX;
    const name = fits ? nameAt(text, { kind: about, span }) : "";
    if (foldedText(name) !== "") return { about, name, spans };
    throw invalid(`A span holds a name of up to ${NAME_LENGTH_MAX} characters, within the text's ${text.length}.`);
  };
  const denied = (about: EntityKind, given: Place): Correction => {
    if (labelAt(about, given)) return { ...found(about, given), isFalse: true, wasFound: undefined };
    throw invalid(`The document has no such ${about} among its labels.`);
  };

  if ("messageType" in request) return { about: "messageType", class: request.messageType };
  if ("person" in request) return { ...found("person", request.person), class: request.role };
  if ("organisation" in request) return found("organisation", request.organisation);
  if ("address" in request) return { ...found("address", request.address), class: request.kind };
  if ("notPerson" in request) return denied("person", request.notPerson);
  if ("notOrganisation" in request) return denied("organisation", request.notOrganisation);
  return denied("address", request.notAddress);
}
