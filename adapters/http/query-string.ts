import { z } from "zod";
import { isObject } from "../../domain/kernel/json.ts";

const kindOf = (schema: z.core.$ZodType): string =>
  schema instanceof z.ZodOptional || schema instanceof z.ZodReadonly || schema instanceof z.ZodDefault
    ? kindOf(schema.unwrap())
    : schema._zod.def.type;

/** A value that cannot be read as the field's type stays text, so that the schema's error names the field. */
function decode(schema: z.core.$ZodType | undefined, given: unknown): unknown {
  const kind = schema && kindOf(schema);
  if (kind === "array") return [given].flat();
  if (kind === "boolean" && (given === "true" || given === "false")) return given === "true";
  return kind === "number" && given !== "" && Number.isFinite(Number(given)) ? Number(given) : given;
}

/** Converts a query string's text to the types of the input's fields. A repeated parameter becomes a list. */
export const inputOfQuery = ({ shape }: z.ZodObject, query: unknown): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(isObject(query) ? query : {}).map(([name, given]) => [
      name,
      decode(Object.hasOwn(shape, name) ? shape[name] : undefined, given),
    ]),
  );
