import { Observable, type Subscriber } from "rxjs";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { positionOf, type Signature } from "../../services/kernel/modules/signature.ts";
import { errorOf, type Frame, LIVE_PATH } from "../http/protocol.ts";
import { soon } from "./calls.ts";
import { backoffMs, type HttpClient, Outage, pause } from "./http-client.ts";

/** An unused connection stays open this long, in case the caller subscribes to something else next. */
const LINGER_MS = 1_000;

type Followed = { name: string; operation: Signature; input: object; subscriber: Subscriber<unknown> };

/** One streaming request. `registered` holds the ids of the subscriptions that the host knows about. */
type Connection = { stop: AbortController; registered: Set<number>; channel?: string; isSendingChanges?: boolean };

/** Runs all of a client's subscriptions over one connection. After a reconnect, each resumes from its position. */
export class LiveUpdates {
  readonly #http: HttpClient;
  readonly #followed = new Map<number, Followed>();
  /** The subscriptions that have started or ended since the last request to the host. */
  readonly #changed = new Set<number>();
  readonly #closed = new AbortController();
  #lastId = 0;
  #isRunning = false;
  #connection: Connection | undefined;
  #linger: ReturnType<typeof setTimeout> | undefined;

  constructor(http: HttpClient) {
    this.#http = http;
  }

  follow(name: string, operation: Signature, input: object): Observable<unknown> {
    return new Observable((subscriber) => {
      if (this.#closed.signal.aborted) throw new HeddleError("Closed", "The mesh has been closed.");
      const id = ++this.#lastId;
      this.#followed.set(id, { name, operation, input, subscriber });
      this.#markChanged(id);
      return () => {
        this.#followed.delete(id);
        this.#markChanged(id);
      };
    });
  }

  close(): void {
    this.#closed.abort();
    for (const { subscriber } of this.#followed.values()) subscriber.complete();
    clearTimeout(this.#linger);
    this.#connection?.stop.abort();
  }

  #markChanged(id: number): void {
    if (this.#closed.signal.aborted) return;
    clearTimeout(this.#linger);
    if (this.#followed.size === 0) this.#linger = setTimeout(() => this.#connection?.stop.abort(), LINGER_MS);
    if (this.#changed.size === 0) soon(() => (this.#isRunning ? this.#sendChanges() : this.#run()));
    this.#changed.add(id);
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    for (let failures = 0; this.#followed.size > 0; failures++) {
      const connection: Connection = { stop: new AbortController(), registered: new Set(this.#followed.keys()) };
      this.#connection = connection;
      this.#changed.clear();
      const body = JSON.stringify({ subscribe: this.#requestsFor([...connection.registered]) });
      await this.#http
        .stream(LIVE_PATH, body, (frame) => this.#receive(connection, frame), connection.stop.signal)
        .catch((error) => error instanceof Outage || this.#failAll(error));
      this.#connection = undefined;
      if (connection.channel) failures = 0;
      if (this.#followed.size > 0) await pause(backoffMs(failures), this.#closed.signal);
    }
    this.#changed.clear();
    this.#isRunning = false;
  }

  /** Sends one request at a time, to keep their order. If one fails, the client reconnects and subscribes afresh. */
  async #sendChanges(): Promise<void> {
    const connection = this.#connection;
    if (!connection?.channel || connection.isSendingChanges) return;
    connection.isSendingChanges = true;
    while (this.#changed.size > 0 && connection === this.#connection) {
      const ids = [...this.#changed];
      this.#changed.clear();
      const unsubscribe = ids.filter((id) => connection.registered.delete(id));
      const subscribe = this.#requestsFor(ids);
      for (const { id } of subscribe) connection.registered.add(id);
      if (subscribe.length + unsubscribe.length === 0) break;
      await this.#http
        .request(`${LIVE_PATH}/${connection.channel}`, JSON.stringify({ subscribe, unsubscribe }))
        .catch(() => connection.stop.abort());
    }
    connection.isSendingChanges = false;
  }

  #requestsFor(ids: readonly number[]) {
    return ids.flatMap((id) => {
      const followed = this.#followed.get(id);
      return followed ? [{ id, operation: followed.name, input: followed.input }] : [];
    });
  }

  #receive(connection: Connection, { id, channel, value, done, problem }: Frame): void {
    if (problem?.code === "Closed" || (id === undefined && problem?.code === "Unavailable")) connection.stop.abort();
    else if (channel) {
      connection.channel = channel;
      void this.#sendChanges();
    } else if (id === undefined) this.#failAll(problem && errorOf(problem));
    else if (problem || done) {
      connection.registered.delete(id);
      const subscriber = this.#followed.get(id)?.subscriber;
      if (problem) subscriber?.error(errorOf(problem));
      else subscriber?.complete();
    } else this.#deliver(id, value);
  }

  #deliver(id: number, value: unknown): void {
    const followed = this.#followed.get(id);
    if (!followed) return;
    const after = positionOf(followed.operation, value);
    if (after !== undefined) followed.input = { ...followed.input, after };
    followed.subscriber.next(value);
  }

  #failAll(error: unknown): void {
    for (const { subscriber } of [...this.#followed.values()]) subscriber.error(error);
  }
}
