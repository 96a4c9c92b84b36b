import { z } from "zod";
import { PERMISSIONS } from "../access/permissions.ts";
import { parsePath } from "../path.ts";

const path = z.string().transform(parsePath);

/** `JobParked` holds the pattern twice, in the wait's name and its condition, and must fit in one append. */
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
  /** `table` is the path of a node that exists once the table does. */
  z.strictObject({ kind: z.literal("content-table"), table: path }),
  z.strictObject({
    kind: z.literal("platform-version"),
    atLeast: z.string().regex(/^\d+(\.\d+){0,2}$/, "Give a version, such as 2.1"),
  }),
  /** The node is green when its content contains `green`. The default matches a job that has succeeded. */
  z.strictObject({ kind: z.literal("dependency"), node: path, green: pattern.optional() }),
  z.strictObject({ kind: z.literal("approval"), approval: path }),
  /** This kind is internal. Outages are numbered, so a second one is a new blocker and also costs no attempt. */
  z.strictObject({ kind: z.literal("model"), node: path, outage: z.int(), reason: z.string() }),
]);

/** Something missing, such as a permission, that a job needs. Retrying does not help until it is resolved. */
export type Blocker = Readonly<z.infer<typeof blockerSchema>>;

export const UNBLOCK = "unblock:";

/** Names the wait for a blocker. The ended wait is stored as a step, which shows if the same blocker recurs. */
export const waitNameOf = (blocker: Blocker): string => `${UNBLOCK}${JSON.stringify(blocker)}`;
