import pLimit from "p-limit";
import { type Clock, pause } from "./ports/clock.ts";
import type { Warn } from "./ports/warn.ts";

const CONCURRENCY = 64;
const RETRY_DELAY_MS = 1_000;

/**
 * Runs the side effects of log events. Each must be idempotent, and is retried until it succeeds. Nothing runs before
 * `start`, so replaying history queues at most one task per description.
 */
export class RetryQueue {
  readonly #clock: Clock;
  readonly #warn: Warn;
  readonly #limit = pLimit(CONCURRENCY);
  readonly #notBegun = new Map<string, () => Promise<unknown>>();
  readonly #unfinished = new Set<Promise<void>>();
  readonly #stop = new AbortController();
  #started = false;

  constructor(clock: Clock, warn: Warn) {
    this.#clock = clock;
    this.#warn = warn;
  }

  /** Adds a task, replacing an unstarted one with the same description. A delay lets another host try it first. */
  add(description: string, task: () => Promise<unknown>, delayMs = 0): void {
    const isScheduled = this.#notBegun.has(description);
    this.#notBegun.set(description, task);
    if (this.#started && !isScheduled) this.#schedule(description, delayMs);
  }

  start(): void {
    this.#started = true;
    for (const description of this.#notBegun.keys()) this.#schedule(description, 0);
  }

  /** Waits for the tasks added so far. Returns true if they finished, and false if `stop` interrupted them. */
  async done(): Promise<boolean> {
    await Promise.all(this.#unfinished);
    return this.#started && !this.#stop.signal.aborted;
  }

  /** Stops the queue, and returns whether it was idle. */
  async stop(): Promise<boolean> {
    const wasIdle = this.#started && this.#unfinished.size === 0;
    this.#stop.abort();
    await this.done();
    return wasIdle;
  }

  #schedule(description: string, delayMs: number): void {
    const run = () => this.#limit(() => this.#run(description));
    const ran = delayMs > 0 ? pause(this.#clock, delayMs, this.#stop.signal).then(run) : run();
    const finished = ran.finally(() => this.#unfinished.delete(finished));
    this.#unfinished.add(finished);
  }

  async #run(description: string): Promise<void> {
    const task = this.#notBegun.get(description);
    this.#notBegun.delete(description);
    while (!this.#stop.signal.aborted) {
      try {
        return void (await task?.());
      } catch (error) {
        this.#warn(`Could not ${description}`, error);
        await pause(this.#clock, RETRY_DELAY_MS, this.#stop.signal);
      }
    }
  }
}
