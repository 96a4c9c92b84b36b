import pLimit from "p-limit";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { BATCH_PATH, BODY_BYTES_MAX, CALLS_PER_BATCH_MAX, errorOf } from "../http/protocol.ts";
import { backoffMs, type HttpClient, Outage, pause } from "./http-client.ts";

const BATCHES_AT_ONCE = 16;

/** In characters, each of which may take three bytes. A call that is longer gets a batch of its own. */
const BATCH_LENGTH_MAX = BODY_BYTES_MAX / 4;

/** Runs the callback after the rest of the work in this turn of the event loop. */
export const soon: (callback: () => void) => unknown = globalThis.setImmediate ?? queueMicrotask.bind(globalThis);

type Pending = Readonly<{
  json: string;
  isWrite: boolean;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}>;

/** Sends the calls that are made together in one request, and resends them until the host has answered each one. */
export class Calls {
  readonly #http: HttpClient;
  readonly #retryForMs: number;
  readonly #limit = pLimit(BATCHES_AT_ONCE);
  #batch: { calls: Pending[]; length: number } | undefined;

  constructor(http: HttpClient, retryForMs: number) {
    this.#http = http;
    this.#retryForMs = retryForMs;
  }

  /** The call must be safe to send twice. */
  send(call: object, isWrite: boolean): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const json = JSON.stringify(call);
      if (json.length > BODY_BYTES_MAX)
        throw new HeddleError(
          "TooLarge",
          `A call can hold at most ${BODY_BYTES_MAX} bytes. Send less data in each call.`,
        );
      const open = this.#batch;
      const fits = open && open.calls.length < CALLS_PER_BATCH_MAX && open.length + json.length <= BATCH_LENGTH_MAX;
      const batch = fits ? open : this.#begin();
      batch.calls.push({ json, isWrite, resolve, reject });
      batch.length += json.length;
    });
  }

  #begin() {
    const batch = { calls: [] as Pending[], length: 0 };
    this.#batch = batch;
    soon(() =>
      this.#limit(() => {
        if (this.#batch === batch) this.#batch = undefined;
        return this.#deliver(new Set(batch.calls));
      }),
    );
    return batch;
  }

  async #deliver(unanswered: Set<Pending>): Promise<void> {
    let deadlineMs: number | undefined;
    for (let failures = 0; ; failures++) {
      const failure = await this.#attempt(unanswered).catch((error) => error);
      if (unanswered.size === 0) return;
      deadlineMs ??= performance.now() + this.#retryForMs;
      if (!(failure instanceof Outage) || performance.now() >= deadlineMs) {
        for (const call of unanswered) call.reject(failure instanceof Outage ? this.#gaveUp(call, failure) : failure);
        return;
      }
      await pause(backoffMs(failures));
    }
  }

  async #attempt(unanswered: Set<Pending>): Promise<Outage> {
    const calls = [...unanswered];
    const body = `{"calls":[${calls.map(({ json }) => json).join()}]}`;
    await this.#http.stream(BATCH_PATH, body, ({ id = -1, value, problem }) => {
      const call = calls[id];
      if (!call || problem?.code === "Closed") return;
      unanswered.delete(call);
      if (problem) call.reject(errorOf(problem));
      else call.resolve(value);
    });
    return new Outage("the response ended early");
  }

  #gaveUp({ isWrite }: Pending, { message }: Outage): HeddleError {
    const problem = `${this.#http.url} did not answer: ${message}`;
    return isWrite
      ? new HeddleError("UnknownOutcome", `${problem}. The write may have been stored, so check before you repeat it.`)
      : new HeddleError("Unavailable", problem);
  }
}
