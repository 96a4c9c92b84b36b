import { z } from "zod";
import { PERMISSIONS } from "../access/permissions.ts";
import { parsePath } from "../path.ts";

const path = z.string().transform(parsePath);

/** The park holds it twice, and must fit one append. */
const PATTERN_LENGTH_MAX = 10_000;
const pattern = z
  .record(z.string(), z.json())
  .refine(
    (green) => JSON.stringify(green).length <= PATTERN_LENGTH_MAX,
    `Give at most ${PATTERN_LENGTH_MAX} characters`,
  );

export const blockerSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("permission"),
    actor: z.string(),
    permission: z.enum([...PERMISSIONS, "All"]),
    path,
  }),
  /** `table` is the node whose existence says that the table is there. */
  z.strictObject({ kind: z.literal("content-table"), table: path }),
  z.strictObject({
    kind: z.literal("platform-version"),
    atLeast: z.string().regex(/^\d+(\.\d+){0,2}$/, "Give a version, such as 2.1"),
  }),
  /** Green means that its content has all that `green` has. The default suits a job. */
  z.strictObject({ kind: z.literal("dependency"), node: path, green: pattern.optional() }),
  z.strictObject({ kind: z.literal("approval"), approval: path }),
  /** Heddle's own. Each outage has its number, so that a second one costs no attempt either. */
  z.strictObject({ kind: z.literal("model"), node: path, outage: z.int(), reason: z.string() }),
]);

/** Something missing, such as a permission, that a job needs. Retrying does not help until it is resolved. */
export type Blocker = Readonly<z.infer<typeof blockerSchema>>;

export const UNBLOCK = "unblock:";

/** It stays among the job's steps, which shows when the same thing blocks the job again. */
export const waitNameOf = (blocker: Blocker): string => `${UNBLOCK}${JSON.stringify(blocker)}`;
