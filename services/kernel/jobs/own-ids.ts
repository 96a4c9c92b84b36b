import { HeddleError } from "../../../domain/kernel/errors.ts";
import { derivedId } from "../derived-id.ts";

// The ids that Heddle gives its own jobs are predictable, so they start with "_", which callers may not use. Otherwise
// anyone who can enqueue in a partition could take the id of a triggered job, a scheduled job or a child job.

export const ownJobId = (...parts: readonly (string | number | undefined)[]): string => `_${derivedId(...parts)}`;

export const isOwnJobType = (jobType: string): boolean => jobType.startsWith("heddle.");

export function requireCallersId(id: string | undefined): void {
  if (typeof id !== "string" || !id.startsWith("_")) return;
  throw new HeddleError("InvalidArgument", `The job id "${id}" starts with "_", which is reserved for Heddle.`);
}

/**
 * Looks up a user's job type or activity by name, and refuses a built-in one. Those must be started through their own
 * methods, which validate their input.
 */
export function usersOwn<Named>(
  known: ReadonlyMap<string, Named>,
  what: string,
  name: string,
  heddles: readonly Named[] = [],
): Named {
  const found = known.get(name);
  if (found && !isOwnJobType(name) && !heddles.includes(found)) return found;
  throw new HeddleError("InvalidArgument", `This host has no ${what} ${name}. Load it with --module.`);
}
