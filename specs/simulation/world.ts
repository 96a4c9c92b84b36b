import { setImmediate as promisesSettled } from "node:timers/promises";
import type { Cancel } from "../../services/kernel/ports/clock.ts";

export type Happening = Readonly<{ atMs: number; what: string; detail: string }>;

type Task = { readonly dueMs: number; run: (() => void) | undefined };

/** The simulated time and the only source of randomness. Everything in a simulation runs as one of its tasks. */
export class World {
  readonly schedule: Happening[] = [];
  /** Sorted so that the next task is last. */
  readonly #tasks: Task[] = [];
  #state: number;
  nowMs = 0;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x2c1b3c6d);
  }

  /** A number from 0 up to but excluding 1, from SplitMix32. */
  random(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)];
  }

  /** A log-uniform duration up to `mostMs`, because races need near misses as well as long waits. */
  spanMs(mostMs: number): number {
    return Math.floor((mostMs + 1) ** this.random());
  }

  note(what: string, detail: string): void {
    this.schedule.push({ atMs: this.nowMs, what, detail });
  }

  /** Tasks that are due at the same time run in the order in which they were scheduled. */
  after(delayMs: number, run: () => void): Cancel {
    const task: Task = { dueMs: this.nowMs + delayMs, run };
    this.#tasks.splice(this.#tasks.findLastIndex(({ dueMs }) => dueMs > task.dueMs) + 1, 0, task);
    return () => {
      task.run = undefined;
    };
  }

  pause(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  /** Runs one task at a time, and returns whether they all finished within these limits. */
  async comesToRest(untilMs: number, tasksMax: number): Promise<boolean> {
    for (let done = 0; done < tasksMax; done++) {
      await promisesSettled();
      let task = this.#tasks.pop();
      while (task && !task.run) task = this.#tasks.pop();
      if (!task) return true;
      if (task.dueMs > untilMs) return false;
      this.nowMs = task.dueMs;
      task.run();
    }
    return false;
  }
}
