/** A first-in, first-out set. Asking a plain `Set` for its first item slows down as items are deleted from its front. */
export class Line<Item> {
  readonly #items = new Set<Item>();
  readonly #cursor = this.#items.values();
  #first: Item | undefined;

  get size(): number {
    return this.#items.size;
  }

  get first(): Item | undefined {
    // A cursor that has reported the end never moves again, so it is not asked while the line is empty.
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
