import { concatMap, defer, ignoreElements, type Observable, switchMap, takeUntil } from "rxjs";
import { z } from "zod";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import { parseArgument, refuseUnknownOptions } from "../../../domain/kernel/parse-argument.ts";
import { parsePath, parseSegment } from "../../../domain/kernel/path.ts";
import { durableItems, durableStreamPath } from "../../../domain/workflow/durable-stream/items.ts";
import {
  type Receipt,
  type Subscription,
  type SubscriptionCommand,
  subscription,
  subscriptionPath,
  UNSUBSCRIBED,
} from "../../../domain/workflow/durable-stream/subscription.ts";
import { checkLimit, checkPageRequest, type Page, type PageRequest } from "../../../projections/kernel/page.ts";
import { asJson, copyOf, failureOf } from "../../kernel/jobs/failures.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { requireOwnerNotDeleted } from "../../kernel/nodes/create.ts";
import { pause } from "../../kernel/ports/clock.ts";
import { Consumer } from "./consumer.ts";
import { items$, readItems, type StreamItem } from "./items.ts";
import type { Appended, Producers } from "./producers.ts";
import type { Delivery, Subscribers } from "./subscribers.ts";

export type StreamsHost = Kernel & Readonly<{ producers: Producers; subscribers: Subscribers }>;

/** The state of a stream's subscription. `last` is the sequence number of the newest item, or 0. */
export type StreamStatus = Subscription & Readonly<{ last: number }>;

export type SubscribeOptions = Readonly<{
  /** How long this subscriber may take over one delivery before another may replace it. Default: five minutes. */
  stallAfterMs?: number | undefined;
}>;

const STALL_AFTER_MS = 300_000;

const sequenceSchema = z.int().nonnegative();
const keySchema = z.string().min(1).max(200).optional();
const receiptSchema = z.object({ epoch: z.int(), sequence: z.int(), attempt: z.int() });

/**
 * An ordered, durable list of items with one active subscriber. Get one from `mesh.durableStream(owner, family)`.
 * Reading needs Read on the owner node. Appending and subscribing need Update.
 */
export class DurableStream<Value = Json> {
  /** The path of the stream's node. */
  readonly path: string;
  readonly #host: StreamsHost;
  readonly #origin: Origin;

  constructor(host: StreamsHost, origin: Origin, owner: string, family: string) {
    this.path = parsePath(durableStreamPath(parsePath(owner), parseSegment(family, "family")));
    this.#host = host;
    this.#origin = origin;
  }

  /** Appends an item, and resolves once it is durable. A `key` that was ever used before adds no second item. */
  async append(value: Value, options: { key?: string | undefined } = {}): Promise<Appended> {
    refuseUnknownOptions(options, ["key"]);
    const { key } = options;
    const stored = copyOf<Json>(asJson(value, "An item") ?? null);
    parseArgument(keySchema, key, "An item's key");
    await this.#requireUpdate();
    return this.#host.producers.append(this.path, stored, key, this.#origin);
  }

  /** Reads a page of items. `after` is a sequence number. Reading needs no lease and does not move the checkpoint. */
  async read(request: PageRequest = {}): Promise<Page<StreamItem<Value>>> {
    const { after = "0", limit = 100 } = checkPageRequest(request);
    const from = parseArgument(sequenceSchema, Number(after), "A sequence number");
    const found = await readItems(this.#host, this.path, from, checkLimit(limit) + 1);
    await this.#host.access.require(this.#origin, "Read", this.path);
    const items = found.slice(0, limit) as StreamItem<Value>[];
    return { items, next: found.length > limit ? `${from + limit}` : undefined };
  }

  /** Emits the items after a sequence number, and then each new item as it is appended. */
  items$(after = 0): Observable<StreamItem<Value>> {
    return items$(this.#host, this.path, parseArgument(sequenceSchema, after, "A sequence number")).pipe(
      this.#host.access.guard(this.#origin, this.path),
    ) as Observable<StreamItem<Value>>;
  }

  /** Returns the last sequence number, the checkpoint, the lease and the current failure, if any. */
  async status(): Promise<StreamStatus> {
    const { streams, access } = this.#host;
    // The subscription is read first, so that the checkpoint is never beyond the last item.
    const { state } = await streams.read(subscription, subscriptionPath(this.path));
    const items = await streams.read(durableItems, this.path);
    await access.require(this.#origin, "Read", this.path);
    return { last: items.state?.last ?? 0, ...copyOf<Subscription>(state ?? UNSUBSCRIBED) };
  }

  /**
   * Waits for the lease, then emits one item at a time, starting after the checkpoint. Acknowledge an item to get the
   * next, or fail it to get it again. Errors with `StaleLease` if another subscriber takes over. Unsubscribing releases
   * the lease.
   */
  deliveries$(options: SubscribeOptions = {}): Observable<Delivery<Value>> {
    refuseUnknownOptions(options, ["stallAfterMs"]);
    const { stallAfterMs = STALL_AFTER_MS } = options;
    const { access, subscribers } = this.#host;
    parseArgument(z.int().positive(), stallAfterMs, "stallAfterMs");
    const mayClaim = async () => {
      await this.#requireUpdate();
      await access.require(this.#origin, "Read", this.path);
    };
    return defer(mayClaim).pipe(
      concatMap(() => requireOwnerNotDeleted(this.#host, this.path)),
      switchMap(() => subscribers.deliveries$(this.path, stallAfterMs, this.#origin)),
      takeUntil(access.changes$.pipe(concatMap(mayClaim), ignoreElements())),
      access.guard(this.#origin, this.path),
    ) as Observable<Delivery<Value>>;
  }

  /** Marks a delivery as handled, which moves the checkpoint past its item. */
  acknowledge(delivery: Receipt): Promise<void> {
    return this.#settle(delivery, (receipt) => ({ type: "Acknowledge", receipt }));
  }

  /** Records a failed delivery. The item is delivered again after 1 s, doubling up to 60 s, and is never skipped. */
  fail(delivery: Receipt, error: unknown): Promise<void> {
    return this.#settle(delivery, (receipt) => ({ type: "Fail", receipt, message: failureOf(error).message }));
  }

  /**
   * Calls the handler for each item. The item is acknowledged if the handler returns, and failed if it throws. If the
   * lease is lost, the consumer waits to get it back.
   */
  consume(handle: (delivery: Delivery<Value>) => unknown, options: SubscribeOptions = {}): Consumer {
    const { clock, warn } = this.#host;
    const environment = { warn, pause: pause.bind(undefined, clock) };
    return this.#host.subscribers.consumers.add(new Consumer(environment, this.deliveries$(options), this, handle));
  }

  async #settle(delivery: Receipt, commandFor: (receipt: Receipt) => SubscriptionCommand): Promise<void> {
    const command = commandFor(parseArgument(receiptSchema, delivery, "A delivery"));
    await this.#requireUpdate();
    const last = (await this.#host.streams.read(durableItems, this.path)).state?.last ?? 0;
    if (delivery.sequence > last)
      throw new HeddleError("InvalidArgument", `${this.path} has no item ${delivery.sequence}.`);
    await this.#host.streams.execute(subscription, subscriptionPath(this.path), command, this.#origin);
  }

  /** Create on a satellite is checked as Update on its owner. */
  #requireUpdate(): Promise<void> {
    return this.#host.access.require(this.#origin, "Create", this.path);
  }
}
