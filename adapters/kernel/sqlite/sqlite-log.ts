import { resolve } from "node:path";
import type {
  AppendResult,
  Batch,
  EventLog,
  FollowOptions,
  NewRecord,
  StoredRecord,
} from "../../../services/kernel/ports/event-log.ts";
import { checkAppend, checkRead, checkTruncate, closedError, runFollower } from "../event-log-rules.ts";
import { Follower } from "./follower.ts";
import { Reader } from "./reader.ts";
import { WRITES_PER_MESSAGE_MAX, Writer } from "./writer.ts";

/** Opens the log in a file, or creates it. The folder must exist, and one process at a time may write. */
export async function openSqliteLog(file: string): Promise<EventLog> {
  return new SqliteLog(resolve(file));
}

class SqliteLog implements EventLog {
  readonly appendsInOneCommit = WRITES_PER_MESSAGE_MAX;
  readonly #reader: Reader;
  readonly #writer: Writer;
  readonly #followers = new Set<Follower>();
  #closing: Promise<void> | undefined;

  constructor(file: string) {
    this.#reader = new Reader(file);
    this.#writer = new Writer(file, {
      stored: (stream, firstRevision, records, last) => this.#publish(stream, firstRevision, records, last),
      threadDied: () => {
        for (const follower of this.#followers) follower.lookAgain();
      },
    });
  }

  // Not async, because returning the writer's promise saves each append a promise and two microtasks.
  append(stream: string, expectedRevision: number, records: readonly NewRecord[]): Promise<AppendResult> {
    try {
      this.#checkOpen();
      checkAppend(stream, expectedRevision, records);
      return this.#writer.append(stream, expectedRevision, records);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  async read(stream: string, from: number, limit: number): Promise<readonly StoredRecord[]> {
    this.#checkOpen();
    checkRead(from, limit);
    return this.#reader.read(stream, from, limit);
  }

  async readLast(stream: string): Promise<StoredRecord | undefined> {
    this.#checkOpen();
    return this.#reader.readLast(stream);
  }

  async *follow(options: FollowOptions): AsyncGenerator<Batch> {
    this.#checkOpen();
    yield* runFollower(new Follower(this.#reader, options), this.#followers);
  }

  async truncate(stream: string, beforeRevision: number, manner?: "shred"): Promise<void> {
    this.#checkOpen();
    checkTruncate(stream, beforeRevision, this.#reader.readLast(stream));
    await this.#writer.truncate(stream, beforeRevision, manner === "shred");
  }

  close(): Promise<void> {
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  async #shutDown(): Promise<void> {
    for (const follower of this.#followers) follower.stop();
    this.#followers.clear();
    this.#reader.close();
    await this.#writer.close();
  }

  #publish(stream: string, firstRevision: number, records: readonly NewRecord[], lastPosition: number): void {
    if (this.#followers.size === 0) return;
    let revision = firstRevision;
    let position = lastPosition - records.length;
    for (const { id, type, data, metadata } of records) {
      const record = { id, type, data, metadata, stream, revision: revision++, position: BigInt(++position) };
      for (const follower of this.#followers) follower.offer(record, position);
    }
  }

  #checkOpen(): void {
    if (this.#closing) throw closedError();
  }
}
