import { z } from "zod";

/** Says where a secret is kept. A refusal never repeats what was given, which may be the secret itself. */
export const secretReference = z
  .string()
  .regex(/^(env:[A-Za-z_]\w*|file:[^\0\n]+)$/, "Give a reference, env:NAME or file:PATH, and never the secret itself.");
