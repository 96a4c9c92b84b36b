/** Where an outcome stands among a job's others: behind `after` completed steps, and then by its rank. */
export type Place = Readonly<{ after: number; rank: number }>;

type Entry = { readonly place: Place; release: (() => void) | undefined };

const SETTLED = Promise.resolve();

/** Calls back once no promise has a reaction left to run. That is sooner, and cheaper, than a timer. */
export const afterReactions = (callback: () => void): void => void SETTLED.then(() => process.nextTick(callback));

const isAhead = (a: Place, b: Place): boolean => (a.after === b.after ? a.rank <= b.rank : a.after < b.after);

/**
 * Gives a handler its outcomes one at a time, in the order of their places, and lets it react to each before the next.
 * A resumed handler thus finds the same winner in every race, and the same first failure in every `Promise.all`.
 */
export class Sequencer {
  readonly #waiting: Entry[] = [];
  #isReleasing = false;

  /** Resolves with the value in its turn. One that is not ready holds up all behind it, so it must not reject. */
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
