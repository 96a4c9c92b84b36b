import { z } from "zod";
import { HeddleError } from "../../kernel/errors.ts";

export const LABEL_SETS = ["roles", "messageTypes", "addressKinds"] as const;
export type LabelSet = (typeof LABEL_SETS)[number];

const NAME_RULE = "A name must be lower-case words joined by hyphens, and cannot be org or person";

export const labelName = z.string().regex(/^(?!org$|person$)[a-z]+(?:-[a-z]+)*$/, NAME_RULE);

const labels = z
  .record(labelName, z.strictObject({ description: z.string().min(1), examples: z.array(z.string().min(1)).min(1) }), {
    error: (issue) => (issue.code === "invalid_key" ? NAME_RULE : undefined),
  })
  .default({});

function isPattern(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

const taxonomySchema = z.strictObject({
  /** A shipped pack whose labels, phrases and heads this one starts from. */
  extends: z.string().optional(),
  /** The sets of labels that are not inherited. */
  replaces: z.array(z.enum(LABEL_SETS)).default([]),
  /** Shipped packs whose examples also teach this one what is a name and what is jargon. */
  learnsNamesFrom: z.array(z.string()).default([]),
  /** A regular expression for the ids by which documents refer to one another's files. */
  referencePattern: z.string().refine(isPattern, "This is not a regular expression").optional(),
  /**
   * Also embed single sentences, and the words around each person. Subtle labels need this, and it costs about 50%
   * more.
   */
  readsClosely: z.boolean().default(true),
  roles: labels,
  messageTypes: labels,
  addressKinds: labels,
});

export type Taxonomy = z.output<typeof taxonomySchema>;

export function parseTaxonomy(value: unknown, source: string): Taxonomy {
  const parsed = taxonomySchema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new HeddleError("InvalidArgument", `${source} is not a valid taxonomy:\n${z.prettifyError(parsed.error)}`);
}

export function withBase(own: Taxonomy, base: Taxonomy | undefined, source: string): Taxonomy {
  const whole = { ...own, referencePattern: own.referencePattern ?? base?.referencePattern };
  for (const set of LABEL_SETS) {
    if (!own.replaces.includes(set)) whole[set] = { ...base?.[set], ...own[set] };
    if (set !== "messageTypes" && Object.keys(whole[set]).length === 0) {
      throw new HeddleError("InvalidArgument", `${source} has no ${set}. List some, or add "extends": "generic".`);
    }
  }
  return whole;
}

export const describeRoles = ({ roles }: Taxonomy): Readonly<Record<string, string>> =>
  Object.fromEntries(Object.entries(roles).map(([name, { description }]) => [name, description]));
