import type { Consumer, ConsumerEnvironment } from "./consumer.ts";

/** The consumers of a host, or of a remote client. */
export class Consumers {
  readonly #running = new Set<Consumer>();

  add(consumer: Consumer): Consumer {
    this.#running.add(consumer);
    void consumer.ended.then(() => this.#running.delete(consumer));
    return consumer;
  }

  /** Lets each consumer finish and acknowledge its current item, so that a planned stop repeats no item. */
  async stop(pause: ConsumerEnvironment["pause"], graceMs: number): Promise<void> {
    const stopped = Promise.all(Array.from(this.#running, (consumer) => consumer.stop()));
    const done = new AbortController();
    await Promise.race([stopped, pause(graceMs, done.signal)]);
    done.abort();
  }
}
