import { AccessDeniedError } from "../../../domain/kernel/access/permissions.ts";
import { type Blocker, blockerSchema } from "../../../domain/kernel/job/blocker.ts";
import { describeBlocker } from "../../../domain/kernel/job/remarks.ts";
import { isObject } from "../../../domain/kernel/json.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";

export const parseBlocker = (blocker: Blocker): Blocker => parseArgument(blockerSchema, blocker, "A blocker");

/** Throw this from a job or one of its steps to park the job until the blocker is resolved. The job then resumes. */
export class BlockedError extends Error {
  override readonly name = "BlockedError";
  readonly code = "Blocked";
  readonly blocker: Blocker;

  constructor(given: Blocker) {
    const blocker = parseBlocker(given);
    super(describeBlocker(blocker));
    this.blocker = blocker;
  }
}

/** Returns the blocker that an error reports, or undefined for an ordinary error, which a retry may fix. */
export function blockerOf(error: unknown): Blocker | undefined {
  // Compare by name, because a user's module may have its own copy of Heddle.
  if (isObject(error) && error.name === "BlockedError") return blockerSchema.safeParse(error.blocker).data;
  if (!(error instanceof AccessDeniedError)) return undefined;
  return { kind: "permission", actor: error.actor, permission: error.permission, path: error.path };
}
