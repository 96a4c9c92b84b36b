import type { Position } from "../ports/event-log.ts";

type Waiter = Readonly<{ position: Position | undefined; resolve: () => void; reject: (error: unknown) => void }>;

const REACHED = Promise.resolve();

/** The callers that are waiting for a log follower to catch up, and optionally to reach a given position. */
export class Waiters {
  readonly #waiting: Waiter[] = [];
  #hasCaughtUp = false;
  #position: Position | undefined;
  #failure: unknown;

  get failure(): unknown {
    return this.#failure;
  }

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  reached(position: Position | undefined): Promise<void> {
    if (this.#failure) return Promise.reject(this.#failure);
    if (this.#holds(position)) return REACHED;
    return new Promise((resolve, reject) => this.#waiting.push({ position, resolve, reject }));
  }

  /** The follower has caught up, and has dealt with everything up to here. */
  advance(position: Position | undefined): void {
    this.#hasCaughtUp = true;
    this.#position = position;
    for (const waiter of this.#waiting.splice(0)) {
      if (this.#holds(waiter.position)) waiter.resolve();
      else this.#waiting.push(waiter);
    }
  }

  fail(error: unknown): void {
    this.#failure = error;
    for (const { reject } of this.#waiting.splice(0)) reject(error);
  }

  #holds(position: Position | undefined): boolean {
    return (
      this.#hasCaughtUp && (position === undefined || (this.#position !== undefined && this.#position >= position))
    );
  }
}
