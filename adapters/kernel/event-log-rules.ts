// The checks, limits and cleanup that all event log adapters share.
import { HeddleError } from "../../domain/kernel/errors.ts";
import {
  APPEND_BYTES_MAX,
  type Batch,
  type NewRecord,
  NO_STREAM,
  type Position,
  type StoredRecord,
  sizeOf,
} from "../../services/kernel/ports/event-log.ts";

/** More than a busy host writes during one commit of the read models, so that their follower need not read it again. */
const BATCH_RECORDS_MAX = 16_384;
const BATCH_CHARACTERS_MAX = 4_000_000;

/** The records for a follower's next batch. The caller must stop adding once `isFull` is true. */
export class Backlog {
  #records: StoredRecord[] = [];
  #characters = 0;

  get isEmpty(): boolean {
    return this.#records.length === 0;
  }

  get isFull(): boolean {
    return this.#records.length >= BATCH_RECORDS_MAX || this.#characters >= BATCH_CHARACTERS_MAX;
  }

  add(record: StoredRecord): void {
    this.#records.push(record);
    this.#characters += record.data.length + record.metadata.length;
  }

  take(): StoredRecord[] {
    const records = this.#records;
    this.#records = [];
    this.#characters = 0;
    return records;
  }
}

/** Keeps a follower in the set `active` until its loop ends, for whatever reason. */
export async function* runFollower<Follower extends { batches(): AsyncIterable<Batch>; stop(): void }>(
  follower: Follower,
  active: Set<Follower>,
): AsyncGenerator<Batch> {
  active.add(follower);
  try {
    yield* follower.batches();
  } finally {
    follower.stop();
    active.delete(follower);
  }
}

function checkInteger(name: string, value: number, min: number): void {
  if (Number.isSafeInteger(value) && value >= min) return;
  throw new HeddleError("InvalidArgument", `${name} must be an integer of ${min} or more, not ${value}.`);
}

export function checkAppend(stream: string, expectedRevision: number, records: readonly NewRecord[]): void {
  checkInteger("The expected revision", expectedRevision, NO_STREAM);
  if (records.length === 0)
    throw new HeddleError("InvalidArgument", `An append to ${stream} holds no records. Pass at least one.`);
  let bytes = 0;
  for (const record of records) bytes += sizeOf(record);
  if (bytes <= APPEND_BYTES_MAX) return;
  throw new HeddleError(
    "TooLarge",
    `An append to ${stream} holds ${bytes} bytes, and the limit is ${APPEND_BYTES_MAX}. Split it into several.`,
  );
}

export function checkRead(from: number, limit: number): void {
  checkInteger("The revision to read from", from, 0);
  checkInteger("The number of records to read", limit, 0);
}

export function checkTruncate(stream: string, beforeRevision: number, last: StoredRecord | undefined): void {
  checkInteger("The revision to truncate before", beforeRevision, 0);
  if (beforeRevision <= (last?.revision ?? 0)) return;
  throw new HeddleError(
    "InvalidArgument",
    `${stream} cannot be truncated before revision ${beforeRevision}, which it has not reached. A stream always keeps its last record.`,
  );
}

export function checkPrefixes(prefixes: readonly string[]): void {
  if (prefixes.length === 0) throw new HeddleError("InvalidArgument", "Following needs at least one stream prefix.");
}

/** Following from beyond the end would silently skip records until the log reached that position. */
export function checkPosition(after: Position, end: Position): void {
  if (after <= end) return;
  throw new HeddleError(
    "InvalidArgument",
    `Position ${after} lies beyond the end of the event log (${end}), so it is from another log. Follow from the start.`,
  );
}

export const closedError = (): HeddleError => new HeddleError("Closed", "The event log has been closed.");
