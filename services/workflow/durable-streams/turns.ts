export type Turn = Readonly<{
  /**
   * Starts the write once all earlier ones have started. It does not wait for them to end, so writes can be batched.
   */
  take<Result>(write: () => Promise<Result>): Promise<Result>;
  /** Gives up this turn, so that later writes can start. */
  pass(): void;
}>;

/** Keeps the writes to each stream in the order of their calls, although some take longer to prepare. */
export class Turns {
  readonly #last = new Map<string, Promise<void>>();

  isAnyWaiting(path: string): boolean {
    return this.#last.has(path);
  }

  next(path: string): Turn {
    const before = this.#last.get(path);
    let pass = () => {};
    const passed = new Promise<void>((resolve) => {
      pass = resolve;
    });
    const last = Promise.all([before, passed]).then(() => {
      if (this.#last.get(path) === last) this.#last.delete(path);
    });
    this.#last.set(path, last);
    return {
      pass,
      async take(write) {
        await before;
        pass();
        return write();
      },
    };
  }
}
