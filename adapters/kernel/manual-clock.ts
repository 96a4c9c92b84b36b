import { setImmediate as nextTurn } from "node:timers/promises";
import type { Cancel, Clock } from "../../services/kernel/ports/clock.ts";

type Timer = Readonly<{ dueMs: number; callback: () => void }>;

/** Time that passes only when told to, so that a spec can skip a backoff or a month's sleep. */
export class ManualClock implements Clock {
  readonly #startMs: number;
  readonly #timers = new Set<Timer>();
  #elapsedMs = 0;

  constructor(start: Date | number = Date.now()) {
    this.#startMs = Number(start);
  }

  now(): number {
    return this.#startMs + this.#elapsedMs;
  }

  monotonicMs(): number {
    return this.#elapsedMs;
  }

  after(delayMs: number, callback: () => void): Cancel {
    if (delayMs <= 0) {
      const immediate = setImmediate(callback);
      return () => clearImmediate(immediate);
    }
    const timer = { dueMs: this.#elapsedMs + delayMs, callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  /** Fires the timers that fall due on the way, in order. Work that they start may still be under way afterwards. */
  async advance(durationMs: number): Promise<void> {
    const untilMs = this.#elapsedMs + durationMs;
    for (let timer = this.#earliest(); timer && timer.dueMs <= untilMs; timer = this.#earliest()) {
      this.#timers.delete(timer);
      this.#elapsedMs = timer.dueMs;
      timer.callback();
      await nextTurn();
    }
    this.#elapsedMs = untilMs;
  }

  #earliest(): Timer | undefined {
    let earliest: Timer | undefined;
    for (const timer of this.#timers) if (!earliest || timer.dueMs < earliest.dueMs) earliest = timer;
    return earliest;
  }
}
