import { HeddleError } from "../errors.ts";

/** Thrown when an aggregate refuses a command. `reason` is the code that its `decide` passed to `refuse`. */
export class CommandRefusedError extends HeddleError {
  readonly reason: string;

  constructor(reason: string, message: string) {
    super("CommandRefused", message);
    this.reason = reason;
  }
}
