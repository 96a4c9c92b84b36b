import type { Origin } from "../../../domain/kernel/envelope.ts";
import { type ErrorCode, hasCode } from "../../../domain/kernel/errors.ts";
import type { ProcessManager } from "../../../domain/kernel/process-manager.ts";

/** A process manager, with the means to carry out its commands. */
export interface Process<Command = unknown> extends ProcessManager<Command> {
  /**
   * The origin is the system, with the event as its cause. One node's commands come in order, and those of different
   * nodes side by side. A final refusal is warned of and passed over. After any other error it is tried again
   * for ever, and its process waits.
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

/** Trying again cannot help, and would hold up the work of every other node. */
export const isFinalRefusal = (error: unknown): boolean => FINAL_REFUSALS.some((code) => hasCode(error, code));
