import { z } from "zod";
import { HeddleError } from "../../kernel/errors.ts";
import { type FieldDefinition, fieldSchema } from "../fields/definition.ts";

export const LABEL_SETS = ["roles", "messageTypes", "addressKinds"] as const;
export type LabelSet = (typeof LABEL_SETS)[number];

/** All that a pack declares and a partition may change. Fields have no head, and so need no training. */
export const TERM_SETS = [...LABEL_SETS, "fields"] as const;
export type TermSet = (typeof TERM_SETS)[number];

const NAME_RULE = "A name must be lower-case words joined by hyphens, and cannot be org or person";

export const labelName = z.string().regex(/^(?!org$|person$)[a-z]+(?:-[a-z]+)*$/, NAME_RULE);

const byName = <Item extends z.ZodType>(item: Item) =>
  z.record(labelName, item, { error: (issue) => (issue.code === "invalid_key" ? NAME_RULE : undefined) });

const labels = byName(
  z.strictObject({ description: z.string().min(1), examples: z.array(z.string().min(1)).min(1) }),
).default({});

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
  replaces: z.array(z.enum(TERM_SETS)).default([]),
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
  fields: byName(fieldSchema).default({}),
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
  for (const [name, field] of Object.entries(own.fields)) requireMessageTypes(whole, field, `${source}, field ${name}`);
  return own.replaces.includes("fields") ? whole : { ...whole, fields: { ...base?.fields, ...own.fields } };
}

/** A field of a message type that does not exist would never apply. */
export function requireMessageTypes({ messageTypes }: Taxonomy, field: FieldDefinition, source: string): void {
  const unknown = field.messageTypes?.find((name) => !Object.hasOwn(messageTypes, name));
  if (unknown === undefined) return;
  const names = Object.keys(messageTypes).join(", ");
  throw new HeddleError("InvalidArgument", `${source}: "${unknown}" is not among the message types: ${names}.`);
}

export const describeRoles = ({ roles }: Taxonomy): Readonly<Record<string, string>> =>
  Object.fromEntries(Object.entries(roles).map(([name, { description }]) => [name, description]));
