import { z } from "zod";
import { HeddleError } from "../../domain/errors.ts";
import { parseArgument } from "../../domain/parse-argument.ts";
import { secretReference } from "../../domain/secret-reference.ts";

const endpoint = z
  .url({ protocol: /^https?$/, error: "Give an http or https address." })
  .regex(/^[^?#@]*$/, "Give the address alone. A key or token belongs behind `credential`.");

const folder = z.strictObject({ kind: z.literal("folder"), path: z.string().min(1) });

const azure = z.strictObject({
  kind: z.literal("azure"),
  account: z.string().regex(/^[a-z0-9]{3,24}$/, "An account's name has 3 to 24 lower-case letters and digits."),
  endpoint: endpoint.optional(),
  credential: secretReference,
});

const s3 = z.strictObject({
  kind: z.literal("s3"),
  region: z.string().regex(/^[\w-]+$/, "Give a region, such as eu-central-1."),
  endpoint: endpoint.optional(),
  credential: secretReference,
});

const stores = z.record(
  z.string().regex(/^[A-Za-z0-9][\w-]{0,62}$/),
  z.discriminatedUnion("kind", [folder, azure, s3]),
  {
    error: ({ code }) => (code === "invalid_key" ? "A store's name has letters, digits, - and _." : undefined),
  },
);

export type AzureSettings = z.infer<typeof azure>;
export type S3Settings = z.infer<typeof s3>;
/** Stores by their names. */
export type Stores = Readonly<z.infer<typeof stores>>;

function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's message quotes the text, into which someone may have pasted a secret.
    const example = '{"archive": {"kind": "folder", "path": "/srv/archive"}}';
    throw new HeddleError("InvalidArgument", `HEDDLE_STORES is not JSON. It should look like ${example}.`);
  }
}

export function parseStores(given: Stores | undefined, json: string | undefined): Stores {
  if (given) return parseArgument(stores, given, "The option `stores`");
  return json ? parseArgument(stores, fromJson(json), "HEDDLE_STORES") : {};
}
