import { z } from "zod";

/** The schema of a reference to a secret. Its error never repeats the input, which may be the secret itself. */
export const secretReference = z
  .string()
  .regex(
    /^(env:[A-Za-z_]\w*|file:[^\0\n]+)$/,
    "Give a reference such as env:NAME or file:PATH, never the secret itself.",
  );
