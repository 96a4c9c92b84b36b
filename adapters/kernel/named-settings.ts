import { z } from "zod";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { parseArgument } from "../../domain/kernel/parse-argument.ts";

/** A schema for a URL without credentials or a query. Its error names `secretField` as the place for a key. */
export const httpAddress = (secretField: string) =>
  z
    .url({ protocol: /^https?$/, error: "Give an http or https address." })
    .regex(
      /^[^?#@]*$/,
      `Give the address alone, without credentials or a query. Refer to a key or token in \`${secretField}\`.`,
    );

export const namedSettings = <Schema extends z.ZodType>(noun: string, each: Schema) =>
  z.record(z.string().regex(/^[A-Za-z0-9][\w-]{0,62}$/), each, {
    error: ({ code }) =>
      code === "invalid_key" ? `A ${noun}'s name can hold only letters, digits, - and _.` : undefined,
  });

type Place = Readonly<{ option: string; variable: string; json: string | undefined; example: string }>;

/** Reads settings from an option of `openMesh`, or else from JSON in an environment variable. Default: no settings. */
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
