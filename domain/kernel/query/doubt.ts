import { isSame } from "../json.ts";
import type { NodeType } from "../node/node-type.ts";
import { type Rewrite, rewritesOf, type Step } from "../node/rewrites.ts";
import { type Field, isContent, type Query } from "./query.ts";

/**
 * Describes the doubtful nodes of one type: those where a schema may change a field that the query tests. The database
 * cannot run a schema, so it returns these nodes as candidates, and they are checked afterwards.
 */
export type Doubt = Readonly<{
  nodeType: string;
  /** The fields that the schema may change. Terms on other fields are tested against the stored values. */
  fields: readonly (readonly string[])[];
  /** A node is doubtful if it lacks one of these fields. */
  lacking: readonly (readonly Step[])[];
  /** The nodes at these paths are doubtful too. */
  paths: readonly string[] | "all";
}>;

/** Whether the field contains the rewrite, or the reverse. A field's keys skip over list levels. */
function overlaps(field: readonly string[], { at }: Rewrite): boolean {
  const steps = at.filter((step) => typeof step === "string" || step.every === "member");
  const isAlike = (step: Step, key: string) => typeof step !== "string" || step.toLowerCase() === key.toLowerCase();
  return steps.slice(0, field.length).every((step, depth) => isAlike(step, field[depth] ?? ""));
}

/** The parts of the content that decide which nodes a query finds, and in which order. */
export const fieldsJudgedBy = ({ filters, sorts, phrases }: Query): readonly (readonly string[])[] => [
  ...(phrases.length > 0 ? [[]] : []),
  ...[...filters, ...sorts].map(({ field }) => field).filter(isContent),
];

export const isInDoubt = (field: Field, doubts: readonly Doubt[]): boolean =>
  doubts.some(({ fields }) => fields.some((one) => isSame(one, field)));

/** Returns undefined if the type's schema never changes these fields. */
export function doubtAbout({ name, schema }: NodeType, judged: readonly Field[]): Doubt | undefined {
  const all = rewritesOf(schema);
  const fields = judged.filter(isContent).filter((field) => all.some((rewrite) => overlaps(field, rewrite)));
  if (fields.length === 0) return undefined;
  const rewrites = all.filter((rewrite) => fields.some((field) => overlaps(field, rewrite)));
  return rewrites.some(({ when }) => when === "always")
    ? { nodeType: name, fields, lacking: [], paths: "all" }
    : { nodeType: name, fields, lacking: rewrites.map(({ at }) => at), paths: [] };
}
