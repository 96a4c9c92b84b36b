import { type Clock, pause, slicesOf } from "../../kernel/public.ts";

const WRITE_INTERVAL_MS = 200;

/** Gathers a response that arrives word by word into a few appends a second. */
export class ResponseWriter {
  readonly #clock: Clock;
  readonly #append: (text: string) => Promise<unknown>;
  readonly #finishing = new AbortController();
  #unwritten = "";
  #writing: Promise<void> | undefined;
  #failure: { error: unknown } | undefined;

  constructor(clock: Clock, append: (text: string) => Promise<unknown>) {
    this.#clock = clock;
    this.#append = append;
  }

  /** Throws if an earlier write has failed, which stops the responder. */
  write(text: string): void {
    if (this.#failure) throw this.#failure.error;
    this.#unwritten += text;
    if (this.#unwritten) this.#writing ??= this.#drain();
  }

  async finish(): Promise<void> {
    this.#finishing.abort();
    await this.#writing;
    if (this.#failure) throw this.#failure.error;
  }

  async #drain(): Promise<void> {
    try {
      while (this.#unwritten) {
        const slices = slicesOf(this.#unwritten);
        this.#unwritten = "";
        for (const slice of slices) await this.#append(slice);
        await pause(this.#clock, WRITE_INTERVAL_MS, this.#finishing.signal);
      }
    } catch (error) {
      this.#failure = { error };
    }
    this.#writing = undefined;
  }
}
