import { z } from "zod";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { parseArgument } from "../../domain/kernel/parse-argument.ts";

/** `secretField` is where a key belongs instead. */
export const httpAddress = (secretField: string) =>
  z
    .url({ protocol: /^https?$/, error: "Give an http or https address." })
    .regex(/^[^?#@]*$/, `Give the address alone. A key or token belongs behind \`${secretField}\`.`);

export const namedSettings = <Schema extends z.ZodType>(noun: string, each: Schema) =>
  z.record(z.string().regex(/^[A-Za-z0-9][\w-]{0,62}$/), each, {
    error: ({ code }) => (code === "invalid_key" ? `A ${noun}'s name has letters, digits, - and _.` : undefined),
  });

type Place = Readonly<{ option: string; variable: string; json: string | undefined; example: string }>;

/** From an option of `openMesh`, else from JSON in an environment variable, else none. */
export function parseSettings<Value>(schema: z.ZodType<Value>, given: unknown, place: Place): Value {
  if (given) return parseArgument(schema, given, `The option \`${place.option}\``);
  return parseArgument(schema, fromJson(place), place.variable);
}

function fromJson({ variable, json, example }: Place): unknown {
  try {
    return JSON.parse(json || "{}");
  } catch {
    // The parser's message quotes the text, into which someone may have pasted a secret.
    throw new HeddleError("InvalidArgument", `${variable} is not JSON. It should look like ${example}.`);
  }
}
