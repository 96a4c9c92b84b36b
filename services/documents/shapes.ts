import { z } from "zod";
import { FIELD_TYPES } from "../../domain/documents/fields/definition.ts";
import { isStorableText } from "../../domain/kernel/json.ts";
import { count, path, text, texts } from "../kernel/modules/shapes.ts";

export const documentName = text
  .refine(isStorableText, "It holds NUL or broken Unicode.")
  .describe("The document's node path, its SHA-256, or the path of its file in the container.");

export const located = { sha256: text, node: path, paths: texts };

export const fields = z.record(
  text,
  z.object({
    type: z.enum(FIELD_TYPES),
    value: text.describe("A date is 2027-03-05, an amount is 235.62, and an IBAN has no spaces."),
    currency: text.optional(),
    confidence: z.number(),
    span: z.tuple([count, count]).optional(),
    page: count.optional(),
    box: z.object({ x: z.number(), y: z.number(), w: z.number(), h: z.number() }).optional(),
    correction: path.optional(),
  }),
);
