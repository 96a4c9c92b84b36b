import { type Decider, emit, nothing } from "../../kernel/decider.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";
import { learnerPath } from "../learning/learner.ts";

/** Points at a person by a place in a document's text. It holds no name, and outlasts the labels. */
export type Pointer = Readonly<{ document: string; offset: number }>;

/** A merge says that its two mentions are one person. A split says that its mention is not who the evidence suggests. */
export type PersonDecision = Readonly<{ kind: "merge" | "split"; mentions: readonly Pointer[] }>;

export type DecisionEvent = Readonly<{
  type: "PersonsMerged" | "PersonSplit" | "PersonDecisionUndone";
  mentions: readonly Pointer[];
}>;

/** A decision may point into any of a partition's documents, and only those who read them all can read `_Learning`. */
export const decisionPath = (partition: string, id: string): string => `${learnerPath(partition)}/_Persons/${id}`;

const evolve = (_: PersonDecision | null, event: DecisionEvent): PersonDecision | null =>
  event.type === "PersonDecisionUndone"
    ? null
    : { kind: event.type === "PersonsMerged" ? "merge" : "split", mentions: event.mentions };

/** The command is the decision, or null to undo it. */
export const personDecision: Decider<PersonDecision, PersonDecision | null, DecisionEvent> &
  NodeKind<PersonDecision, DecisionEvent> = {
  category: "persons",
  ...builtIn({ nodeType: "PersonDecision", paths: /^[^/]+\/_Learning\/_Persons\/[^/]+$/, evolveListed: evolve }),
  evolve,
  decide(made, wanted) {
    if (!wanted) return made ? emit({ type: "PersonDecisionUndone", mentions: made.mentions }) : nothing;
    if (made) return nothing;
    return emit({ type: wanted.kind === "merge" ? "PersonsMerged" : "PersonSplit", mentions: wanted.mentions });
  },
};
