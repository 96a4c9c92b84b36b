import { z } from "zod";
import { type Decider, emit, nothing } from "../../kernel/decider.ts";
import { isStorableText } from "../../kernel/json.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";
import type { FieldDefinition, FieldDefinitions } from "../fields/definition.ts";
import { LABEL_SETS, type LabelSet, type Taxonomy, type TermSet } from "../labelling/taxonomy.ts";

const text = z.string().trim().min(1).max(4_000).refine(isStorableText, "It holds NUL or broken Unicode.");

export const definitionSchema = z.strictObject({ description: text, examples: z.array(text).min(1).max(50) });
export type Definition = z.output<typeof definitionSchema>;

/**
 * A partition's override of a role, message type or address kind. Without an override, the pack's definition applies.
 */
export type Term = Readonly<{ set: LabelSet; name: string }> & (Definition | Readonly<{ removed: true }>);

/** A partition's override of a field. */
export type FieldTerm = Readonly<
  { set: "fields"; name: string } & ({ definition: FieldDefinition } | { removed: true })
>;

export type AnyTerm = Term | FieldTerm | Readonly<{ set: TermSet; name: string; removed: true }>;

export type TermEvent = ({ type: "TermDefined" | "TermRemoved" } & AnyTerm) | { type: "TermReset" };

export const taxonomyPath = (partition: string): string => `${partition}/_Taxonomy`;

export const termPath = (partition: string, set: TermSet, name: string): string =>
  `${taxonomyPath(partition)}/${set}/${name}`;

function evolve(_: AnyTerm | null, event: TermEvent): AnyTerm | null {
  if (event.type === "TermReset") return null;
  const { type, ...term } = event;
  return term;
}

/** The command is the new term, or null to restore the pack's default. */
const termKind = (
  set: TermSet,
  nodeType: string,
): Decider<AnyTerm, AnyTerm | null, TermEvent> & NodeKind<AnyTerm, TermEvent> => ({
  category: "term",
  ...builtIn({ nodeType, paths: new RegExp(`^[^/]+/_Taxonomy/${set}/[^/]+$`), evolveListed: evolve }),
  evolve,
  decide(term, wanted) {
    if (JSON.stringify(term) === JSON.stringify(wanted)) return nothing;
    if (!wanted) return emit({ type: "TermReset" });
    return emit({ type: "removed" in wanted ? "TermRemoved" : "TermDefined", ...wanted });
  },
});

export const termKinds = {
  roles: termKind("roles", "PersonRole"),
  messageTypes: termKind("messageTypes", "MessageType"),
  addressKinds: termKind("addressKinds", "AddressKind"),
  fields: termKind("fields", "DocumentField"),
};

/** The pack's taxonomy as a partition has changed it. */
export function withTerms(ofPack: Taxonomy, terms: readonly Term[]): Taxonomy {
  // Training starts from the pack's heads for every set, even for sets that the pack itself replaced.
  const whole: Taxonomy = { ...ofPack, replaces: [] };
  for (const set of LABEL_SETS) {
    const labels = new Map(Object.entries(ofPack[set]));
    for (const term of terms.filter((one) => one.set === set)) {
      if ("removed" in term) labels.delete(term.name);
      else labels.set(term.name, { description: term.description, examples: term.examples });
    }
    // Concurrent removals, or removals meant for another pack, must not leave a head without classes.
    if (labels.size > 0) whole[set] = Object.fromEntries(labels);
  }
  return whole;
}

/** The pack's fields as a partition has changed them. */
export function withFieldTerms(ofPack: FieldDefinitions, terms: readonly FieldTerm[]): FieldDefinitions {
  const fields = new Map(Object.entries(ofPack));
  for (const term of terms) {
    if ("removed" in term) fields.delete(term.name);
    else fields.set(term.name, term.definition);
  }
  return Object.fromEntries(fields);
}
