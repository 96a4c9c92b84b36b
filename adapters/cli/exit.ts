import { CommandRefusedError } from "../../domain/kernel/aggregate/refusal.ts";
import { hasCode, messageOf } from "../../domain/kernel/errors.ts";
import { inert } from "./format.ts";
import type { Terminal } from "./task.ts";

export const EXIT = { success: 0, failure: 1, usage: 2 } as const;

/** Gives the exit code. A failure is one message, without a stack. */
export async function exitCodeOf(work: () => Promise<unknown>, terminal: Terminal): Promise<number> {
  try {
    return (await work()) === false ? EXIT.failure : EXIT.success;
  } catch (error) {
    const reason = error instanceof CommandRefusedError ? `${error.reason}: ` : "";
    await terminal.complain(`heddle: ${inert(reason + messageOf(error))}`);
    return ["InvalidArgument", "InvalidPath", "InvalidQuery"].some((code) => hasCode(error, code))
      ? EXIT.usage
      : EXIT.failure;
  }
}
