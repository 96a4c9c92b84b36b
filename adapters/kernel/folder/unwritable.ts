import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";

/** A write to the data folder has failed, most often because the disk is full. */
export function unwritable(what: string, cause: unknown, code: "Unavailable" | "UnknownOutcome" = "Unavailable") {
  const advice = "Check the disk and its free space, then try again.";
  return new HeddleError(code, `${what} could not be written: ${messageOf(cause)}. ${advice}`, { cause });
}
