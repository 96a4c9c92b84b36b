import type { CorrectedLabels } from "../../../../domain/documents/annotation/corrected-labels.ts";
import type { CorrectionRequest } from "../../../../domain/documents/annotation/requests.ts";
import type { Span } from "../../../../domain/documents/document/labels.ts";

export const ENTITY_KINDS = ["person", "organisation", "address"] as const;
export type EntityKind = (typeof ENTITY_KINDS)[number];

/** A person, organisation or address. `class` is its role or kind, and `correction` is the correction that set it. */
export type Entity = Readonly<{
  about: EntityKind;
  name: string;
  class?: string;
  confidence: number;
  spans: readonly Span[];
  correction?: string;
}>;

export const entitiesIn = ({ persons, organisations, addresses }: CorrectedLabels): readonly Entity[] => [
  ...persons.map(
    (one): Entity => ({
      ...one,
      about: "person",
      class: one.role,
      confidence: Math.min(one.confidence, one.roleConfidence),
    }),
  ),
  ...organisations.map((one): Entity => ({ ...one, about: "organisation" })),
  ...addresses.map((one): Entity => ({ ...one, about: "address", name: one.text, class: one.kind })),
];

/** A name as the text spells it, or its span. */
type Place = string | Span;

export function affirming(about: EntityKind | "messageType", place: Place, chosen: string): CorrectionRequest {
  if (about === "messageType") return { messageType: chosen };
  if (about === "person") return { person: place, role: chosen };
  return about === "address" ? { address: place, kind: chosen } : { organisation: place };
}

export function denying(about: EntityKind, place: Place): CorrectionRequest {
  if (about === "person") return { notPerson: place };
  return about === "address" ? { notAddress: place } : { notOrganisation: place };
}
