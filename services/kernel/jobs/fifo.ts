/** A first-in, first-out set. A plain `Set` gets slower at finding its first item as its front is deleted. */
export class Fifo<Item> {
  readonly #items = new Set<Item>();
  readonly #cursor = this.#items.values();
  #first: Item | undefined;

  get size(): number {
    return this.#items.size;
  }

  get first(): Item | undefined {
    // An exhausted iterator never advances again, so it must not be called while the queue is empty.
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

/** A queue that yields the highest priority first, and the oldest item within a priority. */
export class PriorityFifo<Item> {
  /** The levels are sorted by ascending priority, and none is empty. */
  readonly #levels: Readonly<{ priority: number; fifo: Fifo<Item> }>[] = [];

  get first(): Item | undefined {
    return this.#levels.at(-1)?.fifo.first;
  }

  /** The priority of the first item. */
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
