import { z } from "zod";

/** The schema of a reference to a secret. Its error never repeats the input, which may be the secret itself. */
export const secretReference = z
  .string()
  .regex(/^(env:[A-Za-z_]\w*|file:[^\0\n]+)$/, "Give a reference, env:NAME or file:PATH, and never the secret itself.");
