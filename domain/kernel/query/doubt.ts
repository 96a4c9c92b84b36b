import { isSame } from "../json.ts";
import type { NodeType } from "../node/node-type.ts";
import { type Rewrite, rewritesOf, type Step } from "../node/rewrites.ts";
import { type Field, isContent, type Query } from "./query.ts";

/**
 * The nodes of a type whose stored content may differ, where a query looks, from what a read gives. The database
 * cannot run a schema, so it hands these over unjudged.
 */
export type Doubt = Readonly<{
  nodeType: string;
  /** The fields in doubt. Terms on any other field are judged as they are stored. */
  fields: readonly (readonly string[])[];
  /** Those that lack one of these fields. */
  lacking: readonly (readonly Step[])[];
  /** And those at these paths. */
  paths: readonly string[] | "all";
}>;

/** Whether the one lies within the other. A field passes through lists without naming them. */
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

/** Nothing if the type reads these fields as they are stored. */
export function doubtAbout({ name, schema }: NodeType, judged: readonly Field[]): Doubt | undefined {
  const all = rewritesOf(schema);
  const fields = judged.filter(isContent).filter((field) => all.some((rewrite) => overlaps(field, rewrite)));
  if (fields.length === 0) return undefined;
  const rewrites = all.filter((rewrite) => fields.some((field) => overlaps(field, rewrite)));
  return rewrites.some(({ when }) => when === "always")
    ? { nodeType: name, fields, lacking: [], paths: "all" }
    : { nodeType: name, fields, lacking: rewrites.map(({ at }) => at), paths: [] };
}
