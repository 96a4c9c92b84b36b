import { setImmediate as nextTurn } from "node:timers/promises";
import type { Cancel, Clock } from "../../services/kernel/ports/clock.ts";

type Timer = Readonly<{ dueMs: number; callback: () => void }>;

/** A clock that moves only when you call `advance`, so that a test can skip a backoff or a month's sleep. */
export class ManualClock implements Clock {
  readonly #startMs: number;
  readonly #timers = new Set<Timer>();
  #elapsedMs = 0;

  /** `start` is the time that the clock shows at first. Default: the real time. */
  constructor(start: Date | number = Date.now()) {
    this.#startMs = Number(start);
  }

  /** The clock's time, in milliseconds since 1970. */
  now(): number {
    return this.#startMs + this.#elapsedMs;
  }

  /** The milliseconds by which the clock has been advanced. */
  monotonicMs(): number {
    return this.#elapsedMs;
  }

  /** Calls back once the clock has advanced by `delayMs`. Returns a function that cancels the timer. */
  after(delayMs: number, callback: () => void): Cancel {
    if (delayMs <= 0) {
      const immediate = setImmediate(callback);
      return () => clearImmediate(immediate);
    }
    const timer = { dueMs: this.#elapsedMs + delayMs, callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  /**
   * Moves the clock forward, and fires due timers in order. The work that they start may still be running afterwards.
   */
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
