import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import type { AnyProjection } from "../../../domain/kernel/projection/definition.ts";
import type { Core } from "../core.ts";
import { pause } from "../ports/clock.ts";
import { type Database, isTableMissing } from "../ports/database.ts";
import { Builds } from "./builds.ts";
import { DROPPED, Fault, Runner, type RunnerParts } from "./runner.ts";

/** Stores why each projection has stopped, so that `heddle doctor` can report it without a host. */
export interface FaultNotes {
  put(projection: string, fault: string): Promise<void>;
  remove(projection: string): Promise<void>;
}

const RETRY_DELAY_MS = 1_000;

/** The message omits the reason, which could reveal an event that the caller may not read. */
const stopped = (name: string) =>
  new HeddleError(
    "ProjectionStopped",
    `The projection ${name} has stopped at an event that it cannot apply. Run heddle doctor on the host to see why.`,
  );

const isRepairable = (error: unknown): boolean => error === DROPPED || hasCode(error, "Damaged");

/** Runs one projection on one host. It starts a new runner after an outage or damage, but not after a `Fault`. */
export class Supervisor {
  readonly parts: RunnerParts;
  readonly #notes: FaultNotes;
  readonly #closed = new AbortController();
  #runner: Runner | undefined;
  /** Resolves once the current runner has ended, and its end has been handled. */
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

  /** Calls `read`, and calls it again if the tables are rebuilt or found damaged meanwhile. */
  async using<Answer>(read: (runner: Runner) => Promise<Answer>): Promise<Answer> {
    for (let wasRepaired = false; ; ) {
      const runner = this.running();
      try {
        return await read(runner);
      } catch (error) {
        if (runner !== this.#runner) continue;
        if (!isRepairable(error) || (wasRepaired && !isTableMissing(error) && error !== DROPPED)) throw error;
        wasRepaired = true;
        this.#start(() => this.#repair(runner, error));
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
    // The next query repairs damage, so that damage which a rebuild cannot repair does not cause endless rebuilds.
    if (hasCode(reason, "Damaged") && !isTableMissing(reason)) return;
    this.#isOnHold = !isRepairable(reason);
    if (this.#isOnHold) host.warn(`The projection ${projection.name} is on hold`, reason);
    void pause(host.clock, RETRY_DELAY_MS, this.#closed.signal).then(() => {
      if (runner === this.#runner && !this.#closed.signal.aborted) this.#start(() => this.#repair(runner, reason));
    });
  }

  async #repair({ build }: Runner, reason: unknown): Promise<void> {
    const { database, builds } = this.parts;
    if (!hasCode(reason, "Damaged")) return;
    if (database.resetDeletesFiles && !isTableMissing(reason)) await database.reset();
    else if (build) await builds.drop(build);
  }
}
