import type { ReadContent } from "../../domain/document/content.ts";
import type { Recorded } from "../../domain/envelope.ts";
import { HeddleError, hasCode } from "../../domain/errors.ts";
import { isObject } from "../../domain/json.ts";
import { changesIn } from "../../projections/nodes.ts";
import type { NodeChange } from "../../projections/projection.ts";
import {
  createSchema,
  moveCheckpoint,
  projections,
  READ_MODEL_VERSION,
  readCheckpoint,
} from "../../projections/schema.ts";
import { type Clock, pause } from "../ports/clock.ts";
import type { Database } from "../ports/database.ts";
import type { EventLog, Position, StoredRecord } from "../ports/event-log.ts";
import { bookmarkOf, positionOf } from "../streams/bookmark.ts";
import { decode, PERMANENT_PREFIXES } from "../streams/records.ts";
import { Waiters } from "../streams/waiters.ts";

export type ProjectorParts = Readonly<{
  log: EventLog;
  database: Database;
  clock: Clock;
  readContent: ReadContent;
  /** Awaited first, so that no query shows what was written after a revocation to those who lost the right. */
  beforeProjecting: (records: readonly StoredRecord[]) => Promise<void>;
}>;

/** `unknown` when another host may have written the tables, or projecting has stopped. */
export type Projected = readonly NodeChange[] | "unknown";

/** While no query waits, events gather this long: a row that changes often is then written once. */
const GATHER_MS = 100;
const GATHER_RECORDS = 500;
/** Bounds the memory of a batch, which grows with the content that its events commit. */
const BATCH_BYTES_MAX = 4_000_000;

const contentBytes = ({ event }: Recorded): number =>
  "content" in event && event.type.startsWith("Document") && isObject(event.content) ? Number(event.content.bytes) : 0;

/** Keeps the read models up with the log, until it is stopped or fails. */
export class Projector {
  readonly #parts: ProjectorParts;
  readonly #announce: (projected: Projected) => void;
  readonly #stop = new AbortController();
  readonly #running: Promise<void>;
  readonly #waiters = new Waiters();
  #hurry: AbortController | undefined;
  #position: Position | undefined;

  /** It starts when `ready` resolves. */
  constructor(parts: ProjectorParts, ready: Promise<void>, announce: (projected: Projected) => void) {
    this.#parts = parts;
    this.#announce = announce;
    this.#running = ready
      .then(() => this.#run())
      .then(() => Promise.reject(new HeddleError("Closed", "The read models have been closed.")))
      .catch((error) => {
        this.#waiters.fail(error);
        announce("unknown");
      });
  }

  get failure(): unknown {
    return this.#waiters.failure;
  }

  /** Resolves once the read models hold this position, and all that the log held when the projector started. */
  reached(position: Position | undefined): Promise<void> {
    const reached = this.#waiters.reached(position);
    if (!this.#waiters.isEmpty) this.#hurry?.abort();
    return reached;
  }

  /** Resolves once the read models hold all that the log holds now, whoever wrote it. */
  async reachedEnd(): Promise<void> {
    const { log, beforeProjecting } = this.#parts;
    await this.reached(undefined);
    let end = this.#position;
    const batches = log.follow({ prefixes: PERMANENT_PREFIXES, after: end ?? "start", signal: this.#stop.signal });
    for await (const { records, caughtUp } of batches) {
      await beforeProjecting(records);
      end = records.at(-1)?.position ?? end;
      if (caughtUp) break;
    }
    await this.reached(end);
  }

  stop(): Promise<void> {
    this.#stop.abort();
    this.#hurry?.abort();
    return this.#running;
  }

  async #run(): Promise<void> {
    while (!this.#stop.signal.aborted) {
      const before = await this.#storedPosition();
      try {
        this.#position = await this.#resume();
        this.#announce("unknown");
        return await this.#follow();
      } catch (error) {
        // Hosts that share a database race for each batch. The loser goes on from where the winner got to.
        const ours = this.#position === undefined ? before : `${this.#position}`;
        if (hasCode(error, "Damaged") || (await this.#storedPosition()) === ours) throw error;
      }
    }
  }

  async #storedPosition(): Promise<string | undefined> {
    return (await readCheckpoint(this.#parts.database))?.position;
  }

  /** Read models of another version, or of another log, or ahead of this one, are dropped. */
  async #resume(): Promise<Position | undefined> {
    const { log, database } = this.#parts;
    const checkpoint = await readCheckpoint(database);
    if (checkpoint?.version === READ_MODEL_VERSION) {
      if (checkpoint.position === "") return undefined;
      const position = await positionOf(log, JSON.parse(checkpoint.bookmark));
      if (`${position}` === checkpoint.position) return position;
    }
    if (checkpoint) await database.reset();
    await database.transaction(createSchema);
    return undefined;
  }

  async #follow(): Promise<void> {
    const { log, clock } = this.#parts;
    const { signal } = this.#stop;
    for await (const { records, caughtUp } of log.follow({
      prefixes: PERMANENT_PREFIXES,
      after: this.#position ?? "start",
      signal,
    })) {
      await this.#project(records);
      if (caughtUp) this.#waiters.advance(this.#position);
      if (caughtUp && records.length < GATHER_RECORDS && this.#waiters.isEmpty && !signal.aborted) {
        this.#hurry = new AbortController();
        await pause(clock, GATHER_MS, this.#hurry.signal);
      }
    }
  }

  async #project(records: readonly StoredRecord[]): Promise<void> {
    await this.#parts.beforeProjecting(records);
    let batch: Recorded[] = [];
    let bytes = 0;
    for (const record of records) {
      const recorded = decode(record);
      batch.push(recorded);
      bytes += contentBytes(recorded);
      if (bytes < BATCH_BYTES_MAX && record !== records.at(-1)) continue;
      await this.#commit(batch, record);
      batch = [];
      bytes = 0;
    }
  }

  async #commit(batch: readonly Recorded[], last: StoredRecord): Promise<void> {
    const { database, readContent } = this.#parts;
    const changes = await changesIn(batch, database);
    const statements = await Promise.all(projections.map(({ project }) => project(changes, readContent)));
    const checkpoint = moveCheckpoint(`${this.#position ?? ""}`, `${last.position}`, JSON.stringify(bookmarkOf(last)));
    await database.transaction([checkpoint, ...statements.flat()]);
    this.#position = last.position;
    this.#announce(changes);
  }
}
