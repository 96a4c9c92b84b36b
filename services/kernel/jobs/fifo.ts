/** A first-in, first-out set. Asking a plain `Set` for its first item slows down as items are deleted from its front. */
export class Fifo<Item> {
  readonly #items = new Set<Item>();
  readonly #cursor = this.#items.values();
  #first: Item | undefined;

  get size(): number {
    return this.#items.size;
  }

  get first(): Item | undefined {
    // A cursor that has reported the end never moves again, so it is not asked while the queue is empty.
    if (this.#first === undefined && this.#items.size > 0) this.#first = this.#cursor.next().value;
    return this.#first;
  }

  add(item: Item): void {
    this.#items.add(item);
  }

  delete(item: Item): void {
    this.#items.delete(item);
    if (item === this.#first) this.#first = undefined;
  }
}

/** The highest priority first, and within one the oldest. */
export class PriorityFifo<Item> {
  /** In rising order, and none empty. */
  readonly #levels: Readonly<{ priority: number; fifo: Fifo<Item> }>[] = [];

  get first(): Item | undefined {
    return this.#levels.at(-1)?.fifo.first;
  }

  /** That of the first item. */
  get priority(): number {
    return this.#levels.at(-1)?.priority ?? 0;
  }

  add(item: Item, priority: number): void {
    const place = this.#placeOf(priority);
    if (this.#levels[place]?.priority !== priority) this.#levels.splice(place, 0, { priority, fifo: new Fifo() });
    this.#levels[place]?.fifo.add(item);
  }

  delete(item: Item, priority: number): void {
    const place = this.#placeOf(priority);
    const fifo = this.#levels[place]?.fifo;
    fifo?.delete(item);
    if (fifo?.size === 0) this.#levels.splice(place, 1);
  }

  #placeOf(priority: number): number {
    let [low, high] = [0, this.#levels.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#levels[middle]?.priority ?? 0) < priority) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
