import { setMaxListeners } from "node:events";
import { type EventStoreDBClient, NotLeaderError } from "@eventstore/db-client";
import pLimit from "p-limit";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import type { Position } from "../../../services/kernel/ports/event-log.ts";
import { closedError } from "../event-log-rules.ts";
import { createClient, type Server } from "./client.ts";
import { asRefusal, pauseAfter } from "./failures.ts";
import { type ReadLimits, readEnd } from "./reads.ts";
import { ReplacementDetector } from "./replacement-detector.ts";

/** A server accepts about 100 concurrent calls on a connection. The remainder is reserved for subscriptions. */
const CALLS_AT_ONCE_MAX = 64;

export type Timeouts = Readonly<{
  /** How long to wait for the server to answer a call before resending it. Default: 10 seconds. */
  callTimeoutMs: number;
  /** How long to retry a call after its first failure. `follow` retries forever. Default: 30 seconds. */
  retryForMs: number;
}>;

type Work<T> = (client: EventStoreDBClient) => Promise<T>;

/** One client, from its first contact with the leader to its first failure. */
type Link = ReturnType<typeof createClient> & { readonly ready: Promise<unknown>; failure?: unknown };

/** Keeps a working link to the leader, and retries calls. The client itself retries nothing. */
export class Connection {
  readonly timeouts: Timeouts;
  readonly detector = new ReplacementDetector();
  readonly #server: Server;
  readonly #limit = pLimit(CALLS_AT_ONCE_MAX);
  readonly #closed = new AbortController();
  #link: Link | undefined;
  /** The leader's address, if the last link was redirected to it. */
  #leader: string | undefined;

  constructor(server: Server, timeouts: Timeouts) {
    this.#server = server;
    this.timeouts = timeouts;
    setMaxListeners(0, this.#closed.signal);
  }

  get readLimits(): ReadLimits {
    return { timeoutMs: this.timeouts.callTimeoutMs, signal: this.#closed.signal };
  }

  /** Gives up sooner than a call does, because a server that has never answered probably has a wrong address. */
  async open(): Promise<void> {
    const { callTimeoutMs, retryForMs } = this.timeouts;
    await this.#retry(async () => {}, Math.min(callTimeoutMs, retryForMs));
  }

  read<T>(work: Work<T>): Promise<T> {
    return this.#retry(work, this.timeouts.retryForMs);
  }

  /** `work` must send the same event ids with the same expectation each time. */
  async write<T>(stream: string, work: Work<T>): Promise<T> {
    let isInDoubt = false;
    try {
      return await this.read((client) =>
        work(client).catch((error) => {
          isInDoubt ||= !asRefusal(error);
          throw error;
        }),
      );
    } catch (cause) {
      if (!isInDoubt) throw cause;
      const message = `A write to ${stream} got no answer: it may have been stored, or may still be stored. ${messageOf(cause)}`;
      throw new HeddleError("UnknownOutcome", message, { cause });
    }
  }

  /** Runs long-lived work, such as a subscription, without retries and outside the limit on concurrent calls. */
  async hold<T>(work: Work<T>): Promise<T> {
    return this.#use(await this.#readyLink(), work);
  }

  /** Returns the end of the log, after checking that the server's data was not replaced while it was unreachable. */
  async endOfSameLog(client: EventStoreDBClient): Promise<Position> {
    const end = await readEnd(client, this.readLimits);
    await this.detector.confirm(client, this.readLimits);
    return end;
  }

  /** Pending calls fail with `Closed`. */
  close(): void {
    this.#closed.abort(closedError());
    this.#link?.close();
    this.#link = undefined;
  }

  async #retry<T>(work: Work<T>, retryForMs: number): Promise<T> {
    let giveUpAtMs: number | undefined;
    for (let failures = 0; ; failures++) {
      try {
        const link = await this.#readyLink();
        return await this.#limit(() => this.#use(link, work));
      } catch (error) {
        const refusal = asRefusal(error);
        if (refusal) throw refusal;
        giveUpAtMs ??= performance.now() + retryForMs;
        if (performance.now() >= giveUpAtMs) throw this.#unavailable(error);
        await pauseAfter(failures, this.#closed.signal);
      }
    }
  }

  /**
   * Waits until the leader has answered a read, so that a write to a server that is down fails with a known outcome.
   */
  async #readyLink(): Promise<Link> {
    this.#closed.signal.throwIfAborted();
    this.detector.replaced.throwIfAborted();
    if (!this.#link) {
      const created = createClient(this.#server, this.#leader);
      this.#link = { ...created, ready: this.endOfSameLog(created.client) };
    }
    const link = this.#link;
    try {
      await link.ready;
      return link;
    } catch (error) {
      this.#retire(link, error);
      throw error;
    }
  }

  async #use<T>(link: Link, work: Work<T>): Promise<T> {
    this.#closed.signal.throwIfAborted();
    this.detector.replaced.throwIfAborted();
    // Calls that queued behind a failed one move on at once, instead of each waiting out its own timeout.
    if (link !== this.#link) throw link.failure;
    try {
      return await work(link.client);
    } catch (error) {
      if (!asRefusal(error)) this.#retire(link, error);
      throw error;
    }
  }

  /** Stops using a link. Its pending calls and its subscriptions continue. */
  #retire(link: Link, failure: unknown): void {
    if (link !== this.#link) return;
    link.failure = failure;
    link.close();
    this.#link = undefined;
    this.#leader = failure instanceof NotLeaderError ? `${failure.leader.address}:${failure.leader.port}` : undefined;
  }

  #unavailable(cause: unknown): HeddleError {
    const problem = `EventStoreDB at ${this.#server.url} is unavailable (${messageOf(cause).trim()}).`;
    const advice = "Check that it is running and that the URL is right; a server without TLS needs ?tls=false.";
    return new HeddleError("Unavailable", `${problem} ${advice}`, { cause });
  }
}
