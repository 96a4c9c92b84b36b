import { HeddleError } from "../../domain/kernel/errors.ts";
import type { AppendResult, Batch, EventLog, FollowOptions, NewRecord } from "../../services/kernel/ports/event-log.ts";
import type { Fault, Faults } from "./faults.ts";
import type { Machine } from "./machine.ts";
import type { World } from "./world.ts";

const HOP_MS_MAX = 20;
/** Longer than a lease lasts. */
const LATE_MS_MAX = 15_000;

/**
 * One host's connection to the log, with every fault that the log's contract allows. What it has sent arrives even if
 * the host dies.
 */
export class Connection implements EventLog {
  readonly #log: EventLog;
  readonly #world: World;
  readonly #faults: Faults;
  readonly #machine: Machine;

  constructor(log: EventLog, world: World, faults: Faults, machine: Machine) {
    this.#log = log;
    this.#world = world;
    this.#faults = faults;
    this.#machine = machine;
  }

  append(stream: string, expectedRevision: number, records: readonly NewRecord[]): Promise<AppendResult> {
    const write = () => this.#log.append(stream, expectedRevision, records);
    return this.#call(async () => {
      if (this.#strikes("late write")) this.#world.after(this.#world.spanMs(LATE_MS_MAX), write);
      else if (this.#strikes("lost reply")) await write();
      else if (this.#strikes("resent write")) {
        await write();
        await this.#world.pause(this.#world.spanMs(LATE_MS_MAX));
        return write();
      } else if (!this.#strikes("lost write")) return write();
      throw new HeddleError("UnknownOutcome", "The log did not answer.");
    });
  }

  read(stream: string, from: number, limit: number) {
    return this.#ask(() => this.#log.read(stream, from, limit));
  }

  readLast(stream: string) {
    return this.#ask(() => this.#log.readLast(stream));
  }

  truncate(stream: string, beforeRevision: number) {
    return this.#ask(() => this.#log.truncate(stream, beforeRevision));
  }

  async *follow(options: FollowOptions): AsyncGenerator<Batch> {
    await this.#machine.pause(this.#hopMs());
    let caughtUp = false;
    for await (const batch of this.#log.follow(options)) {
      const records = [...batch.records];
      do {
        const isSplit = records.length > 1 && this.#strikes("split delivery");
        const part = records.splice(0, isSplit ? this.#world.between(1, records.length - 1) : records.length);
        await this.#machine.pause(this.#world.spanMs(this.#strikes("late delivery") ? LATE_MS_MAX : HOP_MS_MAX));
        if (options.signal.aborted) return;
        if (this.#strikes("broken subscription")) throw new HeddleError("Unavailable", "The subscription broke.");
        caughtUp ||= batch.caughtUp && !isSplit;
        yield { records: part, caughtUp };
      } while (records.length > 0);
    }
  }

  async close(): Promise<void> {}

  #ask<Answer>(request: () => Promise<Answer>): Promise<Answer> {
    return this.#call(() => {
      if (this.#strikes("failed read")) throw new HeddleError("Unavailable", "The log cannot be reached.");
      return request();
    });
  }

  async #call<Answer>(request: () => Promise<Answer>): Promise<Answer> {
    await this.#world.pause(this.#hopMs());
    try {
      return await request();
    } finally {
      await this.#machine.pause(this.#hopMs());
    }
  }

  #hopMs(): number {
    return this.#world.spanMs(this.#strikes("slow message") ? LATE_MS_MAX : HOP_MS_MAX);
  }

  #strikes(fault: Fault): boolean {
    return this.#faults.strikes(fault, this.#machine.name);
  }
}
