import type { Origin } from "../../../domain/kernel/envelope.ts";
import { type ErrorCode, hasCode } from "../../../domain/kernel/errors.ts";
import type { ProcessManager } from "../../../domain/kernel/process-manager.ts";

/** A process manager, with the means to carry out its commands. */
export interface Process<Command = unknown> extends ProcessManager<Command> {
  /**
   * Runs one command. The origin is the system, with the event as its cause. One node's commands run in order, and
   * different nodes' commands run concurrently. A final refusal is logged as a warning and skipped. Any other error is
   * retried forever, and the process waits.
   */
  perform(command: Command, origin: Origin): Promise<unknown>;
}

export const asProcess = <Command>(
  manager: ProcessManager<Command>,
  perform: (command: Command, origin: Origin) => Promise<unknown>,
): Process => ({ ...manager, perform });

const FINAL_REFUSALS: readonly ErrorCode[] = [
  "AccessDenied",
  "InvalidArgument",
  "InvalidPath",
  "NodeAlreadyExists",
  "NodeNotFound",
  "TooLarge",
  "ValidationFailed",
];

/** Whether a retry cannot help, and would only block the work of every other node. */
export const isFinalRefusal = (error: unknown): boolean => FINAL_REFUSALS.some((code) => hasCode(error, code));
