import {
  END,
  NO_STREAM as EXPECT_NO_STREAM,
  type JSONEventData,
  jsonEvent,
  metastreamOf,
  type ReadStreamOptions,
  type RecordedEvent,
  WrongExpectedVersionError,
} from "@eventstore/db-client";
import { z } from "zod";
import {
  type AppendResult,
  type Batch,
  type EventLog,
  type FollowOptions,
  type NewRecord,
  NO_STREAM,
  type StoredRecord,
} from "../../../services/kernel/ports/event-log.ts";
import { checkAppend, checkRead, checkTruncate, closedError, runFollower } from "../event-log-rules.ts";
import { parseServer } from "./client.ts";
import { Connection, type Timeouts } from "./connection.ts";
import { Follower } from "./follower.ts";
import { collect, LAST_ONLY } from "./reads.ts";
import { prefixOf, toEvent, toRecord } from "./records.ts";

export type EventStoreOptions = Partial<Timeouts> &
  Readonly<{
    /** A connection string, such as esdb://localhost:2113?tls=false. */
    url: string;
    /** Separates this log's streams from all others on the server. Default: "heddle". */
    namespace?: string;
  }>;

const StreamMetadata = z.looseObject({ $tb: z.number().default(0) }).catch({ $tb: 0 });

/** Resolves once the leader has answered. */
export async function openEventStoreLog({
  url,
  namespace = "heddle",
  callTimeoutMs = 10_000,
  retryForMs = 30_000,
}: EventStoreOptions): Promise<EventLog> {
  const prefix = prefixOf(namespace);
  const connection = new Connection(parseServer(url), { callTimeoutMs, retryForMs });
  await connection.open();
  return new EventStoreLog(connection, prefix);
}

class EventStoreLog implements EventLog {
  readonly replaced: AbortSignal;
  readonly #connection: Connection;
  readonly #prefix: string;
  readonly #followers = new Set<Follower>();
  readonly #writes = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(connection: Connection, prefix: string) {
    this.replaced = connection.detector.replaced;
    this.#connection = connection;
    this.#prefix = prefix;
  }

  async append(stream: string, expectedRevision: number, records: readonly NewRecord[]): Promise<AppendResult> {
    this.#checkOpen();
    checkAppend(stream, expectedRevision, records);
    return this.#finishBeforeClosing(this.#append(this.#prefix + stream, expectedRevision, records.map(toEvent)));
  }

  async read(stream: string, from: number, limit: number): Promise<readonly StoredRecord[]> {
    this.#checkOpen();
    checkRead(from, limit);
    if (limit === 0) return [];
    const events = await this.#read(this.#prefix + stream, { fromRevision: BigInt(from), maxCount: limit });
    return events.map((event) => toRecord(event, this.#prefix));
  }

  async readLast(stream: string): Promise<StoredRecord | undefined> {
    this.#checkOpen();
    const last = await this.#readLast(this.#prefix + stream);
    return last && toRecord(last, this.#prefix);
  }

  async *follow(options: FollowOptions): AsyncGenerator<Batch> {
    this.#checkOpen();
    yield* runFollower(new Follower(this.#connection, this.#prefix, options), this.#followers);
  }

  truncate(stream: string, beforeRevision: number): Promise<void> {
    return this.#finishBeforeClosing(this.#truncate(stream, beforeRevision));
  }

  close(): Promise<void> {
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  async #shutDown(): Promise<void> {
    for (const follower of this.#followers) follower.stop();
    await Promise.allSettled(this.#writes);
    this.#connection.close();
  }

  #append(name: string, expected: number, events: JSONEventData[]): Promise<AppendResult> {
    const options = {
      expectedRevision: expected === NO_STREAM ? EXPECT_NO_STREAM : BigInt(expected),
      deadline: this.#connection.timeouts.callTimeoutMs,
    } as const;
    return this.#connection.write(name, async (client) => {
      try {
        // A URL with throwOnAppendFailure=false turns a conflict into a result.
        const { success, position } = await client.appendToStream(name, events, options);
        if (!success) return { conflict: true };
        if (!position) throw new Error("its reply held no position");
        const revision = BigInt(expected + events.length);
        this.#connection.detector.saw({ streamId: name, revision, id: events.at(-1)?.id ?? "", position });
        return { conflict: false, position: position.commit };
      } catch (error) {
        if (error instanceof WrongExpectedVersionError) return { conflict: true };
        throw error;
      }
    });
  }

  async #read(name: string, options: ReadStreamOptions): Promise<RecordedEvent[]> {
    const { readLimits, detector } = this.#connection;
    const events = await this.#connection.read((client) => collect(client.readStream(name, options), readLimits));
    detector.saw(events.at(-1));
    return events;
  }

  async #readLast(name: string): Promise<RecordedEvent | undefined> {
    const [last] = await this.#read(name, { ...LAST_ONLY, fromRevision: END });
    return last;
  }

  /**
   * New stream metadata replaces the old, so this writes with an expected revision, never lowers `$tb`, and keeps the
   * other keys. It reads the metastream directly, because the client's `getStreamMetadata` returns a position as the
   * revision.
   */
  async #truncate(stream: string, beforeRevision: number): Promise<void> {
    checkTruncate(stream, beforeRevision, await this.readLast(stream));
    const metastream = metastreamOf(this.#prefix + stream);
    for (;;) {
      const last = await this.#readLast(metastream);
      const metadata = StreamMetadata.parse(last?.data);
      if (metadata.$tb >= beforeRevision) return;
      const event = jsonEvent({ type: "$metadata", data: { ...metadata, $tb: beforeRevision } });
      const { conflict } = await this.#append(metastream, last ? Number(last.revision) : NO_STREAM, [event]);
      if (!conflict) return;
    }
  }

  #finishBeforeClosing<T>(write: Promise<T>): Promise<T> {
    this.#writes.add(write);
    return write.finally(() => this.#writes.delete(write));
  }

  #checkOpen(): void {
    if (this.#closing) throw closedError();
  }
}
