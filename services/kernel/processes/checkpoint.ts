import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Leadership } from "../cluster/leadership.ts";
import { type EventLog, NO_STREAM, type Position, type StoredRecord } from "../ports/event-log.ts";
import { type Bookmark, bookmarkOf, positionOf } from "../streams/bookmark.ts";
import { bareRecord, streamOf } from "../streams/records.ts";

/** An export includes these streams, with each record in its original order among the permanent events. */
export const CHECKPOINT_CATEGORY = "checkpoint";

const RECORDS_PER_TRUNCATION = 16;

/** Before every record. */
export const LOG_START: Position = -1n;

/** A process's position in the log. It is stored in the log, and shared by all hosts. */
export class Checkpoint {
  readonly #log: EventLog;
  readonly #stream: string;

  constructor(log: EventLog, name: string) {
    this.#log = log;
    this.#stream = streamOf(CHECKPOINT_CATEGORY, name);
  }

  /** Sets the process to start at the current end of the log, unless it already has a checkpoint. */
  async register(): Promise<void> {
    if (await this.#log.readLast(this.#stream)) return;
    await this.#log.append(this.#stream, NO_STREAM, [bareRecord("ProcessRegistered", {})]);
  }

  /** How the process began, unless that record has been truncated since. */
  async start(): Promise<"none" | "registered" | "backfilled" | "forgotten"> {
    const [first] = await this.#log.read(this.#stream, 0, 1);
    if (!first) return "none";
    if (first.revision > 0) return "forgotten";
    return first.type === "ProcessRegistered" ? "registered" : "backfilled";
  }

  async load(): Promise<Position> {
    return this.#positionIn(await this.#log.readLast(this.#stream));
  }

  /** A checkpoint only moves forward. A replaced leader is stopped by the membership list or by a write conflict. */
  async save(reached: StoredRecord, leadership: Leadership): Promise<void> {
    const last = await this.#log.readLast(this.#stream);
    if (reached.position <= (await this.#positionIn(last)) || !(await leadership.isStillLeader())) return;
    const expected = last?.revision ?? NO_STREAM;
    const record = bareRecord("CheckpointReached", { bookmark: bookmarkOf(reached) });
    const { conflict } = await this.#log.append(this.#stream, expected, [record]);
    if (!conflict && expected > 0 && expected % RECORDS_PER_TRUNCATION === 0) {
      await this.#log.truncate(this.#stream, expected + 1);
    }
  }

  async #positionIn(record: StoredRecord | undefined): Promise<Position> {
    if (!record) return LOG_START;
    const { bookmark }: { bookmark?: Bookmark } = JSON.parse(record.data);
    const position = bookmark ? await positionOf(this.#log, bookmark) : record.position;
    if (position !== undefined) return position;
    throw new HeddleError("Damaged", `${this.#stream} names an event that the log lacks. Run heddle audit verify.`);
  }
}
