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

/** Nothing, for an error that a later attempt may not meet again. */
export function blockerOf(error: unknown): Blocker | undefined {
  // By name, since a user's module may have its own copy of Heddle.
  if (isObject(error) && error.name === "BlockedError") return blockerSchema.safeParse(error.blocker).data;
  if (!(error instanceof AccessDeniedError)) return undefined;
  return { kind: "permission", actor: error.actor, permission: error.permission, path: error.path };
}
