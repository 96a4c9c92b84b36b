import { HeddleError } from "../../../domain/kernel/errors.ts";
import { derivedId } from "../derived-id.ts";

// The ids that Heddle gives its own jobs can be worked out beforehand. They start with "_", and no caller's may, or
// whoever can enqueue in a partition could take the place of a trigger's job, a schedule's or another job's child.

export const ownJobId = (...parts: readonly (string | number | undefined)[]): string => `_${derivedId(...parts)}`;

export const isOwnJobType = (jobType: string): boolean => jobType.startsWith("heddle.");

export function requireCallersId(id: string | undefined): void {
  if (typeof id !== "string" || !id.startsWith("_")) return;
  throw new HeddleError("InvalidArgument", `Job ids that start with "_" are Heddle's own. Give "${id}" another start.`);
}
