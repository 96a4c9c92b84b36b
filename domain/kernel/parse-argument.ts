import { z } from "zod";
import { HeddleError } from "./errors.ts";

/** Checks what a caller passed, for whom the types may not have held. */
export function parseArgument<Value>(schema: z.ZodType<Value>, given: unknown, what: string): Value {
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  throw new HeddleError("InvalidArgument", `${what} is not valid.\n${z.prettifyError(parsed.error)}`);
}

/** An option that is ignored, such as a misspelt filter, would give a wrong answer in silence. */
export function refuseUnknownOptions(given: object | undefined, known: readonly string[]): void {
  if (!given) return;
  const unknown = Object.entries(given).find(([key, value]) => value !== undefined && !known.includes(key));
  if (!unknown) return;
  const options = known.length > 0 ? `The options are: ${[...known].sort().join(", ")}.` : "The method takes none.";
  throw new HeddleError("InvalidArgument", `There is no option "${unknown[0]}". ${options}`);
}
