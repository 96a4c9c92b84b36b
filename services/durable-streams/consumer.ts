import { concatMap, lastValueFrom, type Observable, Subject, takeUntil } from "rxjs";
import { hasCode } from "../../domain/errors.ts";
import type { Host } from "../host.ts";
import { pause } from "../ports/clock.ts";

const RESUBSCRIBE_DELAY_MS = 1_000;

/** Keeps one handler subscribed, through lost leases and outages, until it is stopped or loses its rights. */
export class Consumer<Delivery = unknown> {
  /** It never rejects: what ended it has been passed to `warn`. */
  readonly ended: Promise<void>;
  readonly #stop = new AbortController();
  readonly #unsubscribe = new Subject<void>();
  #inHand: Promise<unknown> | undefined;

  constructor(
    host: Host,
    path: string,
    deliveries$: Observable<Delivery>,
    settle: (delivery: Delivery) => Promise<void>,
  ) {
    const settled$ = deliveries$.pipe(
      concatMap(async (delivery) => {
        if (this.#stop.signal.aborted) return;
        this.#inHand = settle(delivery);
        await this.#inHand;
      }),
      takeUntil(this.#unsubscribe),
    );
    this.ended = this.#run(host, path, settled$);
  }

  /** Lets the item in hand be finished, and gives up the lease. */
  async stop(): Promise<void> {
    this.#stop.abort();
    await Promise.allSettled([this.#inHand]);
    this.#unsubscribe.next();
    await this.ended;
  }

  async #run({ clock, warn }: Host, path: string, settled$: Observable<void>): Promise<void> {
    while (!this.#stop.signal.aborted) {
      try {
        return await lastValueFrom(settled$, { defaultValue: undefined });
      } catch (error) {
        if (hasCode(error, "Closed")) return;
        warn(`The consumer of ${path} was interrupted`, error);
        if (hasCode(error, "AccessDenied")) return;
      }
      // A handler that hangs must not win the lease back.
      await Promise.allSettled([this.#inHand]);
      await pause(clock, RESUBSCRIBE_DELAY_MS, this.#stop.signal);
    }
  }
}
