import { HeddleError } from "../errors.ts";

/** An aggregate has turned a command down. `reason` is the code that its `decide` gave. */
export class CommandRefusedError extends HeddleError {
  readonly reason: string;

  constructor(reason: string, message: string) {
    super("CommandRefused", message);
    this.reason = reason;
  }
}
