import type { Origin } from "../../domain/envelope.ts";
import type { ProcessManager } from "../../domain/process-manager.ts";

/** A process manager, with the means to carry out its commands. */
export interface Process<Command = unknown> extends ProcessManager<Command> {
  /**
   * The origin is the system, with the event as its cause. One node's commands come in order, and those of different
   * nodes side by side. If it throws it is tried again for ever, and its process waits: catch what is final.
   */
  perform(command: Command, origin: Origin): Promise<unknown>;
}

export const defineProcess = <Command>(
  manager: ProcessManager<Command>,
  perform: (command: Command, origin: Origin) => Promise<unknown>,
): Process => ({ ...manager, perform });
