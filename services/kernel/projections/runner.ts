import { causeAt } from "../../../domain/kernel/envelope.ts";
import { HeddleError, hasCode, messageOf } from "../../../domain/kernel/errors.ts";
import type { AnyProjection } from "../../../domain/kernel/projection/definition.ts";
import { type Build, moveBuild } from "../../../projections/kernel/custom/builds.ts";
import { type OwnedChange, writesOf } from "../../../projections/kernel/custom/writes.ts";
import type { Core } from "../core.ts";
import { pause } from "../ports/clock.ts";
import { type Database, isStatementAtFault } from "../ports/database.ts";
import type { Position, StoredRecord } from "../ports/event-log.ts";
import { bookmarkOf } from "../streams/bookmark.ts";
import { pathOf } from "../streams/records.ts";
import { Waiters } from "../streams/waiters.ts";
import type { Builds } from "./builds.ts";
import { Handlers } from "./handlers.ts";

/**
 * While no query is waiting, events are batched for this long. A host that is behind another waits longer, and leaves
 * the work to it.
 */
const GATHER_MS = 100;
const STAND_BACK_MS = 1_000;
const GATHER_RECORDS = 500;

/** Events that change no row advance the stored checkpoint only this often. After a restart they are read again. */
const UNSAVED_RECORDS_MAX = 10_000;

/** An event that the projection's code or tables cannot handle. Retrying would not help. */
export class Fault extends Error {
  constructor({ stream, revision }: StoredRecord, cause: unknown) {
    super(`The event ${causeAt(pathOf(stream), revision)} could not be applied: ${messageOf(cause)}`, { cause });
  }
}

export const DROPPED = new HeddleError("Unavailable", "The projection's tables are being rebuilt. Try again.");

export type RunnerParts = Readonly<{ host: Core; database: Database; builds: Builds; projection: AnyProjection }>;

type Step = Readonly<{ record: StoredRecord; changes: readonly OwnedChange[] }>;

/**
 * Keeps one build up to date until it is stopped or fails. Each host with the projection has a runner, and the
 * checkpoint lets only one of them commit each event.
 */
export class Runner {
  readonly #parts: RunnerParts;
  readonly #handlers: Handlers;
  readonly #stop = new AbortController();
  readonly #waiters = new Waiters();
  #build: Build | undefined;
  #gathering = new AbortController();
  #unsavedRecords = 0;
  #wasOutrun = false;

  /** Resolves with the reason once the runner has ended. */
  readonly ended: Promise<unknown>;

  /** Starts once `ready` resolves, and calls `onCaughtUp` before it answers any query. */
  constructor(parts: RunnerParts, ready: Promise<unknown>, onCaughtUp: () => Promise<unknown>) {
    this.#parts = parts;
    this.#handlers = new Handlers(parts.host, parts.projection);
    this.ended = ready
      .then(() => this.#run(onCaughtUp))
      .catch((error) => {
        this.#stop.abort(error);
        return this.#stop.signal.reason;
      });
  }

  get build(): Build | undefined {
    return this.#build;
  }

  /**
   * Resolves once the tables and this host's access rules have reached this position, and the log's end at start-up.
   */
  async reached(position: Position | undefined): Promise<Build> {
    const reached = this.#waiters.reached(position);
    if (!this.#waiters.isEmpty) this.#gathering.abort();
    await reached;
    return this.#build as Build;
  }

  /** Rejects all current and later waits with this reason. */
  refuse(reason: unknown): void {
    this.#waiters.fail(reason);
  }

  stop(reason: unknown): Promise<unknown> {
    this.#stop.abort(reason);
    this.#gathering.abort();
    return this.ended;
  }

  async #run(onCaughtUp: () => Promise<unknown>): Promise<never> {
    const { host, builds } = this.#parts;
    const { signal } = this.#stop;
    signal.throwIfAborted();
    let build = await builds.open();
    this.#build = build;
    let seen = build.bookmark === null ? undefined : BigInt(build.position);
    let hasCaughtUp = false;
    const batches = host.log.follow({ prefixes: host.kinds.prefixes, after: seen ?? "start", signal });
    for await (const { records, caughtUp } of batches) {
      await host.access.keepUpWith(records);
      build = await this.#take(build, records);
      seen = records.at(-1)?.position ?? seen;
      if (!caughtUp) continue;
      if (!hasCaughtUp) await onCaughtUp();
      hasCaughtUp = true;
      this.#waiters.advance(seen);
      if (records.length >= GATHER_RECORDS || !this.#waiters.isEmpty || signal.aborted) continue;
      this.#gathering = new AbortController();
      await pause(host.clock, this.#wasOutrun ? STAND_BACK_MS : GATHER_MS, this.#gathering.signal);
    }
    throw new HeddleError("Closed", "The event log has been closed.");
  }

  async #take(known: Build, records: readonly StoredRecord[]): Promise<Build> {
    const steps: Step[] = [];
    for (const record of records) {
      if (record.position <= BigInt(known.position)) continue;
      const changes = await this.#handlers.changesOf(record).catch(async (error) => {
        // Computing a state may read the log. If the log is failing, that is an outage and not the projection's fault.
        await this.#parts.host.log.read(record.stream, record.revision, 1);
        throw new Fault(record, error);
      });
      if (changes.length === 0 && ++this.#unsavedRecords < UNSAVED_RECORDS_MAX) continue;
      steps.push({ record, changes });
      this.#unsavedRecords = 0;
    }
    if (steps.length === 0) return known;
    const build = this.#parts.builds.isShared ? await this.#refreshed(known) : known;
    this.#wasOutrun = build.position !== known.position;
    return this.#commit(build, steps);
  }

  /** Commits the steps that the build lacks, together with its checkpoint. */
  async #commit(build: Build, all: readonly Step[]): Promise<Build> {
    const { database, projection } = this.#parts;
    const steps = all.filter(({ record }) => record.position > BigInt(build.position));
    const last = steps.at(-1)?.record;
    if (!last) return build;
    this.#stop.signal.throwIfAborted();
    const [position, bookmark] = [`${last.position}`, JSON.stringify(bookmarkOf(last))];
    const changes = steps.flatMap((step) => step.changes);
    try {
      await database.transaction([
        moveBuild(build, position, bookmark),
        ...writesOf(build.id, projection.tables, changes),
      ]);
      return { ...build, position, bookmark };
    } catch (error) {
      const now = await this.#refreshed(build);
      if (now.position !== build.position) return this.#commit(now, steps);
      if (hasCode(error, "Damaged") || !isStatementAtFault(error)) throw error;
      if (steps.length === 1) throw new Fault(last, error);
      // Bisects the batch to find the event that fails.
      return this.#commit(await this.#commit(build, steps.slice(0, steps.length >> 1)), steps);
    }
  }

  async #refreshed({ id }: Build): Promise<Build> {
    const build = await this.#parts.builds.current();
    if (build?.id !== id) throw DROPPED;
    return build;
  }
}
