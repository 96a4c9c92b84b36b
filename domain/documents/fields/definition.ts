import { z } from "zod";
import { isStorableText } from "../../kernel/json.ts";
import { wordingOf } from "./wording.ts";

export const FIELD_TYPES = ["date", "amount", "identifier", "iban", "name"] as const;
export type FieldType = (typeof FIELD_TYPES)[number];

/** The facts that Heddle can find without a caption and in an electronic invoice, each with its type. */
const TYPE_OF_FACT = {
  issuer: "name",
  "issue-date": "date",
  total: "amount",
  "invoice-number": "identifier",
  "payee-account": "iban",
} as const satisfies Record<string, FieldType>;
export type Fact = keyof typeof TYPE_OF_FACT;

const FACTS = Object.keys(TYPE_OF_FACT) as [Fact, ...Fact[]];

const text = (lengthMax: number) =>
  z.string().trim().min(1).max(lengthMax).refine(isStorableText, "It holds NUL or broken Unicode.");

const caption = text(100)
  .refine((given) => wordingOf(given) !== "", "A caption must contain a word other than a figure, currency or weekday")
  .regex(/^\*?[^*]+\*?$/, "A caption may have a * only at its start or end");

const captions = z.array(caption).max(300).readonly();

/** A field's properties, without the rules that tie them together. */
export const fieldShape = z.strictObject({
  type: z.enum(FIELD_TYPES),
  description: text(4_000),
  /** The words that announce the value, such as "invoice date". */
  captions,
  /** Words that announce the value only if no better caption does, such as "date". */
  weakCaptions: captions.optional(),
  /** Words that announce another value, such as "date of birth". */
  otherCaptions: captions.optional(),
  /** The message types that have the field. Default: all. */
  messageTypes: z.array(text(60)).min(1).max(200).readonly().optional(),
  /** The fact that the field holds, if Heddle knows more about it than its captions. */
  fact: z.enum(FACTS).optional(),
});

export const fieldSchema = fieldShape
  .refine(({ type, fact }) => !fact || TYPE_OF_FACT[fact] === type, {
    path: ["fact"],
    error: "The field's type does not suit this fact",
  })
  .refine(({ captions, weakCaptions = [], fact }) => fact !== undefined || captions.length + weakCaptions.length > 0, {
    path: ["captions"],
    error: "Give at least one caption",
  });

/** How a pack or a partition declares a field. */
export type FieldDefinition = Readonly<z.output<typeof fieldShape>>;
export type FieldDefinitions = Readonly<Record<string, FieldDefinition>>;
