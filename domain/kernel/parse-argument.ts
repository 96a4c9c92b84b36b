import { z } from "zod";
import { HeddleError } from "./errors.ts";

/** Checks what a caller passed, for whom the types may not have held. */
export function parseArgument<Value>(schema: z.ZodType<Value>, given: unknown, what: string): Value {
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  throw new HeddleError("InvalidArgument", `${what} is not valid.\n${z.prettifyError(parsed.error)}`);
}
