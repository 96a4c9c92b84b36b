import { z } from "zod";
import { HeddleError } from "./errors.ts";

/**
 * Validates an argument at run time, and throws `InvalidArgument` if it does not fit. `what` names it in the message.
 */
export function parseArgument<Value>(schema: z.ZodType<Value>, given: unknown, what: string): Value {
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  throw new HeddleError("InvalidArgument", `${what} is not valid.\n${z.prettifyError(parsed.error)}`);
}

const unknownKeyOf = (given: object | undefined, known: readonly string[]): string | undefined =>
  Object.entries(given ?? {}).find(([key, value]) => value !== undefined && !known.includes(key))?.[0];

/** Refuses a declaration with an unknown field, which may be a misspelt one. `what` names it in the message. */
export function refuseUnknownFields(what: string, given: object | undefined, known: readonly string[]): void {
  const unknown = unknownKeyOf(given, known);
  if (unknown === undefined) return;
  const fields = known.toSorted().join(", ");
  throw new HeddleError("InvalidArgument", `${what} has the unknown field "${unknown}". The fields are: ${fields}.`);
}

/** Refuses unknown options, because ignoring one, such as a misspelt filter, would silently give a wrong answer. */
export function refuseUnknownOptions(given: object | undefined, known: readonly string[]): void {
  const unknown = unknownKeyOf(given, known);
  if (unknown === undefined) return;
  const options =
    known.length > 0 ? `The options are: ${[...known].sort().join(", ")}.` : "This method takes no options.";
  throw new HeddleError("InvalidArgument", `There is no option "${unknown}". ${options}`);
}
