import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import type { Generation } from "../../../projections/kernel/generations.ts";
import { changesIn, changesMadeBy } from "../../../projections/kernel/nodes.ts";
import type { Logged, NodeChange } from "../../../projections/kernel/projection.ts";
import type { Position, StoredRecord } from "../ports/event-log.ts";
import { rangeCommittedBy, storedReader } from "../streams/content.ts";
import { decode } from "../streams/records.ts";
import { Waiters } from "../streams/waiters.ts";
import type { Catalog } from "./catalog.ts";
import type { ProjectorParts } from "./parts.ts";
import { Tables } from "./tables.ts";

/** `unknown` when the tables may have changed in any way, or projecting has stopped. */
export type Projected = readonly NodeChange[] | "unknown";

type Audience = Readonly<{ observed: boolean; next(projected: Projected): void }>;

/** While no query is waiting, events are batched for this long, so that a row that changes often is written once. */
const GATHER_MS = 100;
const GATHER_RECORDS = 500;
/** Bounds the memory of a batch, which grows with the content that its events commit. */
const BATCH_BYTES_MAX = 4_000_000;

/** The fields are listed because on Node 20, a spread that adds a field is much slower than a literal. */
function logged(record: StoredRecord): Logged {
  const { path, revision, event, envelope } = decode(record);
  return { path, revision, event, envelope, position: record.position };
}

function firstBatchOf(kinds: Kinds, records: readonly StoredRecord[]): readonly Logged[] {
  const batch: Logged[] = [];
  let bytes = 0;
  for (const record of records) {
    const recorded = logged(record);
    batch.push(recorded);
    bytes += rangeCommittedBy(kinds, record.stream, recorded.event)?.bytes ?? 0;
    if (bytes >= BATCH_BYTES_MAX) break;
  }
  return batch;
}

/**
 * Keeps one generation up to date with the log, until it is stopped or fails. If another host is the runner, this one
 * still follows the log, to learn what each commit changed and to take over if the runner stalls.
 */
export class Projector {
  readonly #parts: ProjectorParts;
  readonly #audience: Audience | undefined;
  readonly #stop = new AbortController();
  readonly #waiters = new Waiters();
  #tables: Tables | undefined;
  /** The tables include every event up to this position, and this host has seen those events. */
  #position: Position | undefined;
  #isCaughtUp = false;

  /** Resolves with the reason when the projector ends. */
  readonly ended: Promise<unknown>;

  constructor(parts: ProjectorParts, catalog: Catalog, generation: Promise<Generation>, audience?: Audience) {
    this.#parts = parts;
    this.#audience = audience;
    this.ended = generation
      .then((found) => this.#run(new Tables(parts, catalog, found, this.#stop)))
      .catch((error) => this.#stop.abort(error))
      .then(async () => {
        const { reason } = this.#stop.signal;
        this.#waiters.fail(reason);
        audience?.next("unknown");
        await this.#tables?.close();
        return reason;
      });
  }

  get failure(): unknown {
    return this.#waiters.failure;
  }

  get tables(): Tables | undefined {
    return this.#tables;
  }

  /** Resolves once the tables hold this position, and all that the log held when the projector started. */
  async reached(position: Position | undefined): Promise<Tables> {
    // This host's access rules must not be older than what another has projected.
    const shown = this.#tables?.mayProject === false ? this.#tables.position : -1n;
    const reached = this.#waiters.reached(shown > (position ?? -1n) ? shown : position);
    if (!this.#waiters.isEmpty) this.#tables?.hurry(position);
    await reached;
    return this.#tables ?? Promise.reject(this.failure);
  }

  /** Resolves once the tables hold all that the log holds now, whoever wrote it. */
  async reachedEnd(): Promise<Tables> {
    const { log, beforeProjecting } = this.#parts;
    const { signal } = this.#stop;
    await this.reached(undefined);
    let end = this.#position;
    for await (const { records, caughtUp } of log.follow({
      prefixes: this.#parts.kinds.prefixes,
      after: end ?? "start",
      signal,
    })) {
      await beforeProjecting(records);
      end = records.at(-1)?.position ?? end;
      if (caughtUp) break;
    }
    signal.throwIfAborted();
    return this.reached(end);
  }

  async stop(): Promise<void> {
    this.#stop.abort(new HeddleError("Closed", "The read models have been closed."));
    await this.ended;
  }

  async #run(tables: Tables): Promise<never> {
    const { signal } = this.#stop;
    signal.throwIfAborted();
    this.#tables = tables;
    if (tables.position >= 0n) this.#position = tables.position;
    await tables.open();
    this.#audience?.next("unknown");
    const after = this.#position ?? "start";
    for await (const { records, caughtUp } of this.#parts.log.follow({
      prefixes: this.#parts.kinds.prefixes,
      after,
      signal,
    })) {
      await this.#take(tables, records);
      if (!caughtUp) continue;
      this.#isCaughtUp = true;
      this.#waiters.advance(this.#position);
      if (records.length < GATHER_RECORDS && this.#waiters.isEmpty) await tables.gather(GATHER_MS);
    }
    throw new HeddleError("Closed", "The event log has been closed.");
  }

  async #take(tables: Tables, records: readonly StoredRecord[]): Promise<void> {
    await this.#parts.beforeProjecting(records);
    let mayTakeOver = false;
    for (let left = records; left.length > 0; ) {
      this.#stop.signal.throwIfAborted();
      const held = left.findLastIndex(({ position }) => position <= tables.position) + 1;
      if (held === 0 && !tables.mayProject && !mayTakeOver) {
        mayTakeOver = await tables.runnerIsLate();
        continue;
      }
      mayTakeOver = false;
      const taken = held > 0 ? await this.#announce(tables, left.slice(0, held)) : await this.#project(tables, left);
      this.#position = left[taken - 1]?.position ?? this.#position;
      left = left.slice(taken);
      if (this.#isCaughtUp) this.#waiters.advance(this.#position);
    }
  }

  /** Announces the changes that another host has projected, and returns the number of records. */
  async #announce(tables: Tables, records: readonly StoredRecord[]): Promise<number> {
    if (this.#audience?.observed)
      this.#audience.next(await changesMadeBy(this.#parts.kinds, records.map(logged), tables));
    return records.length;
  }

  /** Returns how many records it projected. That is fewer than all if another host committed first. */
  async #project(tables: Tables, records: readonly StoredRecord[]): Promise<number> {
    let from = tables.position;
    let taken = 0;
    try {
      for (let ready = await this.#prepare(tables, records, []); ready; ) {
        const { count, last, changes, statements } = ready;
        // The next batch's content is read while the database commits this one.
        const next = this.#prepare(tables, records.slice(taken + count), changes);
        await Promise.all([next.catch(() => {}), tables.commit(from, last, statements)]);
        this.#audience?.next(changes);
        from = last.position;
        taken += count;
        ready = this.#stop.signal.aborted ? undefined : await next;
      }
    } catch (error) {
      await tables.refresh().catch(() => {});
      if (tables.position === from) throw error;
    }
    return taken;
  }

  async #prepare(tables: Tables, records: readonly StoredRecord[], uncommitted: readonly NodeChange[]) {
    const batch = firstBatchOf(this.#parts.kinds, records);
    const last = records[batch.length - 1];
    if (!last) return undefined;
    const changes = await changesIn(this.#parts.kinds, batch, tables, uncommitted);
    const statements = await Promise.all(
      this.#parts.projections.map(({ project }) => project(changes, storedReader(this.#parts.log))),
    );
    return { count: batch.length, last, changes, statements: statements.flat() };
  }
}
