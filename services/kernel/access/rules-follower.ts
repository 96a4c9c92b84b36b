import { Subject } from "rxjs";
import { ACCESS_CATEGORY } from "../../../domain/kernel/access/kinds.ts";
import { Rules } from "../../../domain/kernel/access/rules.ts";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import type { EventLog, Position } from "../ports/event-log.ts";
import { eventOf, pathOf } from "../streams/records.ts";
import { Waiters } from "../streams/waiters.ts";

export const ACCESS_PREFIX = `${ACCESS_CATEGORY}-`;

/** Keeps the access rules in memory, starting at the first check, so that no check waits for SQL. */
export class RulesFollower {
  readonly rules = new Rules();
  readonly #log: EventLog;
  readonly #stop = new AbortController();
  readonly #changes = new Subject<void>();
  #waiters: Waiters | undefined;
  #position: Position | undefined;

  readonly changes$ = this.#changes.asObservable();

  constructor(log: EventLog) {
    this.#log = log;
  }

  /** Resolves once the rules reflect the log up to at least this position. Rejects if the log cannot be read. */
  reached(position?: Position): Promise<void> {
    if (!this.#waiters) {
      const waiters = new Waiters();
      this.#waiters = waiters;
      this.#follow(waiters).then(
        () => waiters.fail(new HeddleError("Closed", "The mesh has been closed.")),
        (error) => {
          this.#waiters = undefined;
          waiters.fail(new HeddleError("Unavailable", `The access rules cannot be read: ${messageOf(error)}`));
        },
      );
    }
    return this.#waiters.reached(position);
  }

  close(): void {
    this.#stop.abort();
    this.#changes.complete();
  }

  async #follow(waiters: Waiters): Promise<void> {
    const options = { prefixes: [ACCESS_PREFIX], after: this.#position ?? "start", signal: this.#stop.signal } as const;
    for await (const { records, caughtUp } of this.#log.follow(options)) {
      for (const record of records) {
        this.rules.apply(pathOf(record.stream), eventOf(record), record.position);
        this.#position = record.position;
      }
      if (records.length > 0) this.#changes.next();
      if (caughtUp) waiters.advance(this.#position);
    }
  }
}
