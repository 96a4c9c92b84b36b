/** The expected revision of a stream that must not exist yet. A stream's first event has revision 0. */
export const NO_STREAM = -1;

/** The most that one append may hold, as counted by `sizeOf`. It leaves headroom under EventStoreDB's 1 MiB. */
export const APPEND_BYTES_MAX = 1_000_000;

/** An event's position in the whole log. Positions increase, with gaps, and are not comparable between logs. */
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
  /** Aborting it ends the iteration without an error. */
  signal: AbortSignal;
}>;

export type Batch = Readonly<{
  /** In log order. It is empty only in a batch that reports that `caughtUp` has become true. */
  records: readonly StoredRecord[];
  /** True once everything that was in the log when following began has been delivered, including this batch. */
  caughtUp: boolean;
}>;

/** An event log with EventStoreDB's guarantees and no more: no transaction spans streams. Stream names are ASCII. */
export interface EventLog {
  /** How many appends from one tick an idle log stores in order in one commit, which fails as a whole. Default: 1. */
  readonly appendsInOneCommit?: number;

  /**
   * Aborts if the log has lost a record that it returned earlier, because it was wiped or restored. Every later call
   * rejects with the abort reason. A log that only one host can open omits this.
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

  /** Reads up to `limit` records, starting at revision `from`. Fewer means the end. A missing stream reads as empty. */
  read(stream: string, from: number, limit: number): Promise<readonly StoredRecord[]>;

  readLast(stream: string): Promise<StoredRecord | undefined>;

  /**
   * History and then live records, each once and in order, across lost connections. A slow consumer gets larger
   * batches, up to a bound, and costs bounded memory. Leaving the loop releases the subscription.
   */
  follow(options: FollowOptions): AsyncIterable<Batch>;

  /**
   * Drops the stream's records below a revision. The last record must be kept, so that numbering continues. Dropped
   * records are never restored, but `follow` may deliver them until the log has reclaimed their space. With "shred",
   * the log reclaims it at once if it can, even if that slows later writes.
   */
  truncate(stream: string, beforeRevision: number, manner?: "shred"): Promise<void>;

  /** Lets appends under way finish, and ends every `follow`. Later calls reject with `Closed`. */
  close(): Promise<void>;
}

/** EventStoreDB's way to count a record against its append limit. */
export const sizeOf = ({ type, data, metadata }: NewRecord): number =>
  Buffer.byteLength(data) + Buffer.byteLength(metadata) + 2 * type.length;
