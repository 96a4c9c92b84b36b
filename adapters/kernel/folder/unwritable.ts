import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";

/** The error for a failed write to the data folder. The usual cause is a full disk. */
export function unwritable(what: string, cause: unknown, code: "Unavailable" | "UnknownOutcome" = "Unavailable") {
  const advice = "Check the disk and its free space, then try again.";
  return new HeddleError(code, `${what} could not be written: ${messageOf(cause)}. ${advice}`, { cause });
}
