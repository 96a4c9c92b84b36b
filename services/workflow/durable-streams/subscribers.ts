import { randomUUID } from "node:crypto";
import {
  combineLatest,
  concatMap,
  defer,
  distinctUntilChanged,
  EMPTY,
  filter,
  finalize,
  ignoreElements,
  map,
  mergeWith,
  Observable,
  of,
  ReplaySubject,
  race,
  repeat,
  switchMap,
  take,
  takeUntil,
} from "rxjs";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import {
  type Abandonment,
  type Lease,
  nextReceipt,
  type Receipt,
  type Subscription,
  subscription,
  subscriptionPath,
  UNSUBSCRIBED,
} from "../../../domain/workflow/durable-stream/subscription.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { pause } from "../../kernel/ports/clock.ts";
import { Consumers } from "./consumers.ts";
import { lastSequence$, readItems, type StreamItem } from "./items.ts";

/** An item as delivered to a subscriber. Pass it to `acknowledge` or `fail`. */
export type Delivery<Value = Json> = StreamItem<Value> & Receipt;

type Progress = Readonly<{ state: Subscription; hasWork: boolean }>;

const PROBE_INTERVAL_MS = 1_000;

/** This host's subscribers to durable streams. They are all idle while no item is waiting. */
export class Subscribers {
  readonly consumers = new Consumers();
  readonly #host: Kernel;
  readonly #stopped = new ReplaySubject<void>(1);
  readonly #hasWork = () => this.#holdersWithWork > 0;
  #holdersWithWork = 0;
  #drained: Promise<void> | undefined;

  constructor(host: Kernel) {
    this.#host = host;
  }

  /** Waits for the lease, delivers items while holding it, and releases it on unsubscribe. */
  deliveries$(path: string, stallAfterMs: number, origin: Origin): Observable<Delivery> {
    return defer(() => {
      const lease: Lease = { id: randomUUID(), host: this.#host.id, stallAfterMs };
      let hasHeld = false;
      return this.#progress$(path).pipe(
        switchMap((progress) => {
          if (progress.state.lease?.id === lease.id) {
            hasHeld = true;
            return progress.hasWork ? this.#deliver$(path, progress.state) : EMPTY;
          }
          if (hasHeld) throw new HeddleError("StaleLease", `Another subscriber has adopted ${path}.`);
          return this.#contend$(path, progress, lease, origin);
        }),
        takeUntil(this.#stopped),
        finalize(() => this.#release(path, lease, origin)),
      );
    });
  }

  drain(graceMs: number): Promise<void> {
    this.#drained = this.consumers.stop(pause.bind(undefined, this.#host.clock), graceMs);
    return this.#drained;
  }

  /** Releases every lease, after the consumers' grace period. */
  async stop(): Promise<void> {
    await this.#drained;
    this.#stopped.next();
  }

  #progress$(path: string): Observable<Progress> {
    const heads$ = this.#host.feed.heads$(subscription, subscriptionPath(path));
    return combineLatest([heads$, lastSequence$(this.#host, path)]).pipe(
      map(([{ state }, last]) => ({ state: state ?? UNSUBSCRIBED, hasWork: last > (state?.checkpoint ?? 0) })),
      distinctUntilChanged((a, b) => a.state === b.state && a.hasWork === b.hasWork),
    );
  }

  /** Emits one delivery, then keeps this host's heartbeat going until the subscription's next event. */
  #deliver$(path: string, state: Subscription): Observable<Delivery> {
    const present$ = new Observable<never>(() => {
      this.#holdersWithWork++;
      this.#host.presence.heartbeatWhile(this.#hasWork);
      return () => this.#holdersWithWork--;
    });
    const due$ = state.failure ? this.#after$(this.#untilRetryMs(state)) : of(undefined);
    return due$.pipe(
      concatMap(() => readItems(this.#host, path, state.checkpoint, 1)),
      concatMap((items) => items.map((item) => ({ ...item, ...nextReceipt(state) }))),
      mergeWith(present$),
    );
  }

  #contend$(path: string, { state, hasWork }: Progress, lease: Lease, origin: Origin): Observable<never> {
    if (state.lease && !hasWork) return EMPTY;
    const chance$: Observable<Abandonment | undefined> = state.lease
      ? this.#abandonment$(state, state.lease)
      : of(undefined);
    return chance$.pipe(
      concatMap((abandonment) =>
        this.#host.streams.execute(subscription, subscriptionPath(path), { type: "Claim", lease, abandonment }, origin),
      ),
      ignoreElements(),
    );
  }

  /** Emits when the lease holder dies or stalls. Any event from the holder restarts both timers. */
  #abandonment$(state: Subscription, holder: Lease): Observable<Abandonment> {
    const found = (reason: Abandonment["reason"]) => map(() => ({ reason, of: nextReceipt(state) }));
    const stalled$ = this.#after$(this.#untilRetryMs(state) + holder.stallAfterMs).pipe(found("stalled"));
    if (holder.host === this.#host.id) return stalled$;
    const lost = this.#host.presence.failureDetector();
    const died$ = this.#after$(PROBE_INTERVAL_MS).pipe(
      concatMap(() => lost(new Set([holder.host]))),
      repeat(),
      filter((lost) => lost.size > 0),
      take(1),
      found("died"),
    );
    return race(died$, stalled$);
  }

  /** The release is queued behind any claim in progress, so no lease outlives its subscriber. */
  #release(path: string, { id }: Lease, origin: Origin): void {
    this.#host.streams
      .execute(subscription, subscriptionPath(path), { type: "Release", leaseId: id }, origin)
      .catch((error) => this.#host.warn(`The lease on ${path} could not be released`, error));
  }

  #untilRetryMs({ failure }: Subscription): number {
    return failure ? Math.max(0, failure.retryAtMs - this.#host.clock.now()) : 0;
  }

  #after$(delayMs: number): Observable<undefined> {
    return new Observable<undefined>((observer) =>
      this.#host.clock.after(delayMs, () => observer.next(undefined)),
    ).pipe(take(1));
  }
}
