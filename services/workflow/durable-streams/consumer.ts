import { concatMap, lastValueFrom, type Observable, Subject, takeUntil } from "rxjs";
import { hasCode } from "../../../domain/kernel/errors.ts";
import type { Warn } from "../../kernel/ports/warn.ts";

const RESUBSCRIBE_DELAY_MS = 1_000;

/** What a consumer needs from its host or remote client. */
export type ConsumerEnvironment = Readonly<{
  warn: Warn;
  pause: (delayMs: number, signal: AbortSignal) => Promise<void>;
}>;

/**
 * Keeps a handler subscribed to a durable stream, and resubscribes after a lost lease or an outage. It ends when it is
 * stopped, when it loses access, or when the stream is deleted.
 */
export class Consumer<Delivery = unknown> {
  /** Resolves when the consumer has ended. It never rejects: errors are reported as warnings. */
  readonly ended: Promise<void>;
  readonly #stop = new AbortController();
  readonly #unsubscribe = new Subject<void>();
  #inProgress: Promise<unknown> | undefined;

  constructor(
    environment: ConsumerEnvironment,
    deliveries$: Observable<Delivery>,
    stream: Readonly<{
      path: string;
      acknowledge(delivery: Delivery): Promise<void>;
      fail(delivery: Delivery, error: unknown): Promise<void>;
    }>,
    handle: (delivery: Delivery) => unknown,
  ) {
    const settle = async (delivery: Delivery) => {
      try {
        await handle(delivery);
      } catch (error) {
        return stream.fail(delivery, error);
      }
      await stream.acknowledge(delivery);
    };
    const settled$ = deliveries$.pipe(
      concatMap(async (delivery) => {
        if (this.#stop.signal.aborted) return;
        this.#inProgress = settle(delivery);
        await this.#inProgress;
      }),
      takeUntil(this.#unsubscribe),
    );
    this.ended = this.#run(environment, stream.path, settled$);
  }

  /** Waits for the current item to finish, then releases the lease. */
  async stop(): Promise<void> {
    this.#stop.abort();
    await Promise.allSettled([this.#inProgress]);
    this.#unsubscribe.next();
    await this.ended;
  }

  async #run({ pause, warn }: ConsumerEnvironment, path: string, settled$: Observable<void>): Promise<void> {
    while (!this.#stop.signal.aborted) {
      try {
        return await lastValueFrom(settled$, { defaultValue: undefined });
      } catch (error) {
        if (hasCode(error, "Closed")) return;
        warn(`The consumer of ${path} was interrupted`, error);
        if (["AccessDenied", "Unauthenticated", "NodeNotFound"].some((code) => hasCode(error, code))) return;
      }
      // Wait for the handler first, so that one that hangs cannot take the lease back.
      await Promise.allSettled([this.#inProgress]);
      await pause(RESUBSCRIBE_DELAY_MS, this.#stop.signal);
    }
  }
}
