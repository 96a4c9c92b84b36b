import { CommandRefusedError } from "../../domain/kernel/aggregate/refusal.ts";
import { type ErrorCode, hasCode, messageOf } from "../../domain/kernel/errors.ts";
import { inert } from "./format.ts";
import type { Terminal } from "./task.ts";

export const EXIT = { success: 0, failure: 1, usage: 2 } as const;

/** The exit codes, as the help and the reference describe them. */
export const EXIT_MEANINGS = [
  [`${EXIT.success}`, "the command succeeded"],
  [`${EXIT.failure}`, "the command failed, or a check that it ran did not pass"],
  [`${EXIT.usage}`, "the command line was wrong, or an argument, path or query was invalid"],
  ["128+N", "signal N stopped the command: 130 for Ctrl-C, and 143 for SIGTERM; heddle serve then exits with 0"],
] as const;

/** The error codes that count as bad usage. */
export const USAGE_ERRORS: readonly ErrorCode[] = ["InvalidArgument", "InvalidPath", "InvalidQuery"];

/** Runs the work, and returns the exit code. A failure is printed as one message, without a stack trace. */
export async function exitCodeOf(work: () => Promise<unknown>, terminal: Terminal): Promise<number> {
  try {
    return (await work()) === false ? EXIT.failure : EXIT.success;
  } catch (error) {
    const reason = error instanceof CommandRefusedError ? `${error.reason}: ` : "";
    await terminal.complain(`heddle: ${inert(reason + messageOf(error))}`);
    return USAGE_ERRORS.some((code) => hasCode(error, code)) ? EXIT.usage : EXIT.failure;
  }
}
