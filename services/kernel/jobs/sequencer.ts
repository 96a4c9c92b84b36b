/** Where an outcome stands among a job's others: behind `after` completed steps, and then by its rank. */
export type Place = Readonly<{ after: number; rank: number }>;

type Entry = { readonly place: Place; letThrough: (() => void) | undefined };

const SETTLED = Promise.resolve();

/** Calls back once no promise has a reaction left to run. That is sooner, and cheaper, than a timer. */
export const afterReactions = (callback: () => void): void => void SETTLED.then(() => process.nextTick(callback));

const isAhead = (a: Place, b: Place): boolean => (a.after === b.after ? a.rank <= b.rank : a.after < b.after);

/**
 * Gives a handler its outcomes one at a time, in the order of their places, and lets it react to each before the next.
 * A resumed handler thus finds the same winner in every race, and the same first failure in every `Promise.all`.
 */
export class Turnstile {
  readonly #line: Entry[] = [];
  #isTurning = false;

  /** Resolves with the value in its turn. One that is not ready holds up all behind it, so it must not reject. */
  pass<Value>(place: Place, ready: Value | Promise<Value>): Promise<Value> {
    const entry: Entry = { place, letThrough: undefined };
    this.#line.splice(this.#line.findLastIndex((other) => isAhead(other.place, place)) + 1, 0, entry);
    return new Promise((resolve) => {
      void Promise.resolve(ready).then((value) => {
        entry.letThrough = () => resolve(value);
        this.#turn();
      });
    });
  }

  #turn(): void {
    if (this.#isTurning || !this.#line[0]?.letThrough) return;
    this.#isTurning = true;
    afterReactions(() => {
      this.#isTurning = false;
      if (this.#line[0]?.letThrough) this.#line.shift()?.letThrough?.();
      this.#turn();
    });
  }
}
