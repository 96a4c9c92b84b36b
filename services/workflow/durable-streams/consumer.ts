import { concatMap, lastValueFrom, type Observable, Subject, takeUntil } from "rxjs";
import { hasCode } from "../../../domain/kernel/errors.ts";
import type { Warn } from "../../kernel/ports/warn.ts";

const RESUBSCRIBE_DELAY_MS = 1_000;

/** What a consumer needs of a host, or of a remote client. */
export type Surroundings = Readonly<{ warn: Warn; pause: (delayMs: number, signal: AbortSignal) => Promise<void> }>;

/** Keeps one handler subscribed, through lost leases and outages, until it is stopped, or loses its rights or its stream. */
export class Consumer<Delivery = unknown> {
  /** It never rejects: what ended it has been passed to `warn`. */
  readonly ended: Promise<void>;
  readonly #stop = new AbortController();
  readonly #unsubscribe = new Subject<void>();
  #inHand: Promise<unknown> | undefined;

  constructor(
    surroundings: Surroundings,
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
        this.#inHand = settle(delivery);
        await this.#inHand;
      }),
      takeUntil(this.#unsubscribe),
    );
    this.ended = this.#run(surroundings, stream.path, settled$);
  }

  /** Lets the item in hand be finished, and gives up the lease. */
  async stop(): Promise<void> {
    this.#stop.abort();
    await Promise.allSettled([this.#inHand]);
    this.#unsubscribe.next();
    await this.ended;
  }

  async #run({ pause, warn }: Surroundings, path: string, settled$: Observable<void>): Promise<void> {
    while (!this.#stop.signal.aborted) {
      try {
        return await lastValueFrom(settled$, { defaultValue: undefined });
      } catch (error) {
        if (hasCode(error, "Closed")) return;
        warn(`The consumer of ${path} was interrupted`, error);
        if (["AccessDenied", "Unauthenticated", "NodeNotFound"].some((code) => hasCode(error, code))) return;
      }
      // A handler that hangs must not win the lease back.
      await Promise.allSettled([this.#inHand]);
      await pause(RESUBSCRIBE_DELAY_MS, this.#stop.signal);
    }
  }
}
