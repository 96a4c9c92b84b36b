import type { Consumer, Surroundings } from "./consumer.ts";

/** The consumers of a host, or of a remote client. */
export class Consumers {
  readonly #running = new Set<Consumer>();

  add(consumer: Consumer): Consumer {
    this.#running.add(consumer);
    void consumer.ended.then(() => this.#running.delete(consumer));
    return consumer;
  }

  /** Lets each finish and acknowledge the item in hand, so that a planned stop repeats none. */
  async stop(pause: Surroundings["pause"], graceMs: number): Promise<void> {
    const stopped = Promise.all(Array.from(this.#running, (consumer) => consumer.stop()));
    const done = new AbortController();
    await Promise.race([stopped, pause(graceMs, done.signal)]);
    done.abort();
  }
}
