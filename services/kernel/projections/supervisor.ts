import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import type { AnyProjection } from "../../../domain/kernel/projection/definition.ts";
import type { Core } from "../core.ts";
import { pause } from "../ports/clock.ts";
import { type Database, isTableMissing } from "../ports/database.ts";
import { Builds } from "./builds.ts";
import { DROPPED, Fault, Runner, type RunnerParts } from "./runner.ts";

/** Keeps why each projection has stopped where `doctor` finds it without a host. */
export interface FaultNotes {
  put(projection: string, fault: string): Promise<void>;
  remove(projection: string): Promise<void>;
}

const RETRY_DELAY_MS = 1_000;

/** It does not say why, since that may tell of an event that the caller may not read. */
const stopped = (name: string) =>
  new HeddleError(
    "ProjectionStopped",
    `The projection ${name} has stopped at an event that it cannot apply. Run heddle doctor on the host to see why.`,
  );

const isMendable = (error: unknown): boolean => error === DROPPED || hasCode(error, "Damaged");

/** One projection on one host. It starts a new runner after an outage or damage, and none after a fault. */
export class Supervisor {
  readonly parts: RunnerParts;
  readonly #notes: FaultNotes;
  readonly #closed = new AbortController();
  #runner: Runner | undefined;
  /** Resolves once the present runner has ended, and its end has been dealt with. */
  #settled: Promise<unknown> = Promise.resolve();
  #isOnHold = false;

  constructor(host: Core, database: Database, projection: AnyProjection, notes: FaultNotes) {
    this.parts = { host, database, projection, builds: new Builds(host, database, projection) };
    this.#notes = notes;
  }

  running(): Runner {
    this.#closed.signal.throwIfAborted();
    return this.#runner && !this.#isOnHold ? this.#runner : this.#start();
  }

  /** `read` runs again if the tables are rebuilt or found damaged under it. */
  async using<Answer>(read: (runner: Runner) => Promise<Answer>): Promise<Answer> {
    for (let wasMended = false; ; ) {
      const runner = this.running();
      try {
        return await read(runner);
      } catch (error) {
        if (runner !== this.#runner) continue;
        if (!isMendable(error) || (wasMended && !isTableMissing(error) && error !== DROPPED)) throw error;
        wasMended = true;
        this.#start(() => this.#mend(runner, error));
      }
    }
  }

  async rebuild(): Promise<void> {
    this.#closed.signal.throwIfAborted();
    this.#start(() => this.parts.builds.dropCurrent());
    await this.using((runner) => runner.reached(undefined));
  }

  async close(): Promise<void> {
    this.#closed.abort(new HeddleError("Closed", "The mesh has been closed."));
    await this.#runner?.stop(this.#closed.signal.reason);
    await this.#settled;
  }

  #start(prepare?: () => Promise<unknown>): Runner {
    const { builds, projection } = this.parts;
    void this.#runner?.stop(DROPPED);
    const runner = new Runner(this.parts, this.#settled.then(prepare), async () => {
      await this.#notes.remove(projection.name);
      await builds.dropOtherVersions();
    });
    this.#runner = runner;
    this.#isOnHold = false;
    this.#settled = runner.ended.then((reason) => this.#ended(runner, reason));
    return runner;
  }

  async #ended(runner: Runner, reason: unknown): Promise<void> {
    const { host, projection } = this.parts;
    if (reason instanceof Fault) {
      host.warn(`The projection ${projection.name} has stopped`, reason);
      await this.#notes
        .put(projection.name, reason.message)
        .catch((error) => host.warn("The reason could not be kept for heddle doctor", error));
      return runner.refuse(stopped(projection.name));
    }
    runner.refuse(reason);
    if (runner !== this.#runner || hasCode(reason, "Closed")) return;
    // Damage is left to the next query, so that what a rebuild cannot mend does not have it run for ever.
    if (hasCode(reason, "Damaged") && !isTableMissing(reason)) return;
    this.#isOnHold = !isMendable(reason);
    if (this.#isOnHold) host.warn(`The projection ${projection.name} is on hold`, reason);
    void pause(host.clock, RETRY_DELAY_MS, this.#closed.signal).then(() => {
      if (runner === this.#runner && !this.#closed.signal.aborted) this.#start(() => this.#mend(runner, reason));
    });
  }

  async #mend({ build }: Runner, reason: unknown): Promise<void> {
    const { database, builds } = this.parts;
    if (!hasCode(reason, "Damaged")) return;
    if (database.resetDeletesFiles && !isTableMissing(reason)) await database.reset();
    else if (build) await builds.drop(build);
  }
}
