/** The expected revision of a stream that must not exist yet. A stream's first event has revision 0. */
export const NO_STREAM = -1;

/** The most that one append may hold, as counted by `sizeOf`. It leaves headroom under EventStoreDB's 1 MiB. */
export const APPEND_BYTES_MAX = 1_000_000;

/** Where an event lies among all others. Positions increase, with gaps, and mean nothing in another log. */
export type Position = bigint;

export type NewRecord = Readonly<{
  /** A random UUID. It is reused only to resend the same bytes. */
  id: string;
  type: string;
  /** An object as `JSON.stringify` wrote it. It reads back character for character, since hashes cover it. */
  data: string;
  /** Like `data`. */
  metadata: string;
}>;

export type StoredRecord = NewRecord & Readonly<{ stream: string; revision: number; position: Position }>;

export type AppendResult =
  /** The position is that of the last record. */
  | Readonly<{ conflict: false; position: Position }>
  /** The stream is not at the expected revision, and nothing was written. */
  | Readonly<{ conflict: true }>;

export type FollowOptions = Readonly<{
  /** Only streams whose names start with one of these. Never empty. */
  prefixes: readonly string[];
  /** Deliver what lies after this record's position, everything, or only what is appended from now on. */
  after: Position | "start" | "end";
  /** Ends the iteration, without an error. */
  signal: AbortSignal;
}>;

export type Batch = Readonly<{
  /** In log order. Empty only to tell that `caughtUp` has become true. */
  records: readonly StoredRecord[];
  /** True from the batch on that completes what the log held when following began. */
  caughtUp: boolean;
}>;

/** What EventStoreDB offers, and no more: no transaction spans streams. Stream names are ASCII. */
export interface EventLog {
  /** An idle log stores this many appends of one tick in their order, and a failure fails them all. Default: 1. */
  readonly appendsInOneCommit?: number;

  /**
   * Aborts, with the error that every later call rejects with, if the log turns out to have lost a record that it
   * once gave: it was wiped or restored. A log that cannot change under its one host has none.
   */
  readonly replaced?: AbortSignal;

  /**
   * Stores all the records or none, and resolves once they are durable. Resending stored records with their
   * original expectation succeeds and adds nothing; only ids are compared.
   *
   * Rejects with `InvalidArgument` for no records, `TooLarge` beyond `APPEND_BYTES_MAX`, and `UnknownOutcome`
   * when resending has brought no answer in time.
   */
  append(stream: string, expectedRevision: number, records: readonly NewRecord[]): Promise<AppendResult>;

  /** Up to `limit` records, starting at revision `from`. Fewer than `limit` means the end; no stream reads as empty. */
  read(stream: string, from: number, limit: number): Promise<readonly StoredRecord[]>;

  readLast(stream: string): Promise<StoredRecord | undefined>;

  /**
   * History and then live records, each once and in order, across lost connections. A slow consumer gets larger
   * batches, up to a bound, and costs bounded memory. Leaving the loop releases the subscription.
   */
  follow(options: FollowOptions): AsyncIterable<Batch>;

  /**
   * Drops the stream's records below a revision, which is at most that of its last record: numbering continues.
   * It never brings back what was dropped. `follow` may deliver dropped records until the log has reclaimed them.
   * To `shred` is to reclaim them at once where the log can, whatever that costs the writes that follow.
   */
  truncate(stream: string, beforeRevision: number, manner?: "shred"): Promise<void>;

  /** Lets appends under way finish, and ends every `follow`. Later calls reject with `Closed`. */
  close(): Promise<void>;
}

/** EventStoreDB's way to count a record against its append limit. */
export const sizeOf = ({ type, data, metadata }: NewRecord): number =>
  Buffer.byteLength(data) + Buffer.byteLength(metadata) + 2 * type.length;
