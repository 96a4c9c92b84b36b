import { defer, type Observable, Subscription } from "rxjs";
import { HeddleError } from "../../domain/kernel/errors.ts";
import type { Served } from "../../services/kernel/modules/api.ts";
import { positionOf } from "../../services/kernel/modules/signature.ts";
import type { HttpCaller } from "./authenticator.ts";
import { type Invocation, resolve } from "./dispatch.ts";
import type { EventStream } from "./event-stream.ts";
import type { Log } from "./log.ts";
import { problemOf } from "./problem.ts";
import type { Frame, Subscriptions } from "./protocol.ts";

const SUBSCRIPTIONS_MAX = 50_000;

/** `after` is the position of the last value that was sent. */
type Followed = { operation: Served; input: object; after?: number | string | undefined; subscription?: Subscription };

/**
 * The live subscriptions of one connection. Nothing is queued for a slow reader: when the stream is full, a
 * subscription is paused, and it resumes from its position once the stream has drained.
 */
export class Channel {
  readonly caller: HttpCaller;
  readonly #stream: EventStream;
  readonly #log: Log;
  readonly #followed = new Map<number | undefined, Followed>();
  readonly #paused = new Set<number | undefined>();
  readonly #credentialWatch: Subscription;

  constructor(caller: HttpCaller, stream: EventStream, log: Log) {
    this.caller = caller;
    this.#stream = stream;
    this.#log = log;
    this.#credentialWatch = caller.host.credentials.lapse$(caller.credential).subscribe({
      error: (error) => this.close({ problem: problemOf(error, log) }),
    });
    stream.onDrain(() => this.#resume());
    stream.onClose(() => this.close());
  }

  change({ subscribe, unsubscribe }: Subscriptions): void {
    // Otherwise, error frames would pile up for a client that does not read.
    if (this.#stream.isFull)
      throw new HeddleError(
        "RateLimited",
        "This connection has too much unread data. Read it before you change the subscriptions.",
      );
    for (const id of unsubscribe) this.#drop(id);
    for (const { id, ...invocation } of subscribe) this.add(id, invocation);
  }

  /** A subscription without an id is the only one on its connection. */
  add(id: number | undefined, invocation: Invocation): void {
    if (this.#credentialWatch.closed) return;
    this.#drop(id);
    try {
      if (this.#followed.size >= SUBSCRIPTIONS_MAX) {
        throw new HeddleError(
          "TooLarge",
          `A connection can have at most ${SUBSCRIPTIONS_MAX} subscriptions. End some, or open another connection.`,
        );
      }
      this.#followed.set(id, resolve(this.caller.host, "live", invocation));
      this.#follow(id);
    } catch (error) {
      this.#end(id, { problem: problemOf(error, this.#log) });
    }
  }

  close(last?: Frame): void {
    this.#credentialWatch.unsubscribe();
    for (const id of this.#followed.keys()) this.#drop(id);
    if (last) this.#stream.send(last);
    this.#stream.end();
  }

  #follow(id: number | undefined): void {
    const followed = this.#followed.get(id);
    if (!followed) return;
    const { operation, input, after } = followed;
    const subscription = new Subscription();
    followed.subscription = subscription;
    const next = (value: unknown) => {
      if (subscription.closed) return;
      if (this.#stream.isFull) {
        subscription.unsubscribe();
        this.#paused.add(id);
        return;
      }
      followed.after = positionOf(operation, value);
      this.#stream.send({ id, value }, id === undefined ? followed.after : undefined);
    };
    subscription.add(
      defer(
        () => operation.run(this.caller, after === undefined ? input : { ...input, after }) as Observable<unknown>,
      ).subscribe({
        next,
        error: (error) => this.#end(id, { problem: problemOf(error, this.#log) }),
        complete: () => subscription.closed || this.#end(id, { done: true }),
      }),
    );
  }

  #resume(): void {
    const ids = [...this.#paused];
    this.#paused.clear();
    for (const id of ids) this.#follow(id);
  }

  #end(id: number | undefined, last: Frame): void {
    this.#drop(id);
    if (id === undefined) this.close(last);
    else this.#stream.send({ id, ...last });
  }

  #drop(id: number | undefined): void {
    this.#followed.get(id)?.subscription?.unsubscribe();
    this.#followed.delete(id);
    this.#paused.delete(id);
  }
}
