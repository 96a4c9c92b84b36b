/** An outcome's position in a job's replay order: after `after` completed steps, and then by `rank`. */
export type Place = Readonly<{ after: number; rank: number }>;

type Entry = { readonly place: Place; release: (() => void) | undefined };

const SETTLED = Promise.resolve();

/** Calls back once the microtask queue is empty. That is sooner and cheaper than a timer. */
export const afterReactions = (callback: () => void): void => void SETTLED.then(() => process.nextTick(callback));

const isAhead = (a: Place, b: Place): boolean => (a.after === b.after ? a.rank <= b.rank : a.after < b.after);

/**
 * Delivers outcomes to a handler one at a time, ordered by place, and lets it react to each before the next. A resumed
 * handler therefore sees the same winner in every race, and the same first failure in every `Promise.all`.
 */
export class Sequencer {
  readonly #waiting: Entry[] = [];
  #isReleasing = false;

  /** Resolves with the value in its turn. A pending value blocks all later ones, so `ready` must never reject. */
  pass<Value>(place: Place, ready: Value | Promise<Value>): Promise<Value> {
    const entry: Entry = { place, release: undefined };
    this.#waiting.splice(this.#waiting.findLastIndex((other) => isAhead(other.place, place)) + 1, 0, entry);
    return new Promise((resolve) => {
      void Promise.resolve(ready).then((value) => {
        entry.release = () => resolve(value);
        this.#releaseNext();
      });
    });
  }

  #releaseNext(): void {
    if (this.#isReleasing || !this.#waiting[0]?.release) return;
    this.#isReleasing = true;
    afterReactions(() => {
      this.#isReleasing = false;
      if (this.#waiting[0]?.release) this.#waiting.shift()?.release?.();
      this.#releaseNext();
    });
  }
}
