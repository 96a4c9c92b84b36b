import { setMaxListeners } from "node:events";
import { causeAt } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { schedule, schedulePath, settledMs } from "../../../domain/kernel/trigger/schedule.ts";
import { Leadership } from "../cluster/leadership.ts";
import { derivedId } from "../derived-id.ts";
import { OWNER, SYSTEM } from "../identities.ts";
import type { JobDefinition } from "../jobs/definition.ts";
import type { Kernel } from "../kernel.ts";
import { persist } from "../persist.ts";
import { pause } from "../ports/clock.ts";
import { type JobCron, nextFiringMs } from "./cron.ts";

/** Timers ignore clock changes and system sleep, so a long wait rechecks the clock this often. */
const WAIT_MS_MAX = 5_000;

function scheduleOf(definition: JobDefinition, cron: JobCron) {
  const timetable = { jobType: definition.name, expression: cron.expression, timeZone: cron.timeZone };
  const scheduleId = derivedId(JSON.stringify([timetable, cron.partition, cron.input]));
  return { definition, cron, timetable, scheduleId, path: schedulePath(scheduleId) };
}

type Scheduled = ReturnType<typeof scheduleOf>;

const timeOf = (ms: number): string => new Date(ms).toISOString();

/**
 * Enqueues jobs on their schedules. A job's id contains its due time, so a replaced leader cannot enqueue a duplicate.
 */
export class Scheduler {
  /** The schedules that this host may lead. */
  readonly names: readonly string[];
  /** Rejects if a new schedule would never fire. */
  readonly checked: Promise<unknown>;
  readonly #host: Kernel;
  readonly #stop = new AbortController();
  readonly #running: Promise<unknown>;

  constructor(host: Kernel, definitions: readonly JobDefinition[]) {
    const { signal } = this.#stop;
    setMaxListeners(0, signal);
    this.#host = host;
    const surroundings = { log: host.log, clock: host.clock, warn: host.warn, signal };
    const all = definitions.flatMap((definition) => definition.crons.map((cron) => scheduleOf(definition, cron)));
    this.names = all.map(({ path }) => path);
    const run = (one: Scheduled) =>
      persist(surroundings, `run the schedule of ${one.definition.name}`, () => this.#run(one));
    this.checked = Promise.all(all.map((one) => this.#check(one)));
    // A refusal is reported through `checked`, to whoever opens the host.
    this.#running = this.checked.then(
      () => Promise.all(all.map(run)),
      () => {},
    );
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#running;
  }

  /** A schedule that is already registered is accepted even if its last firing has passed. */
  async #check({ definition, cron, path }: Scheduled): Promise<void> {
    const { streams, clock } = this.#host;
    if (nextFiringMs(cron, clock.now()) !== undefined || (await streams.read(schedule, path)).state) return;
    throw new HeddleError(
      "InvalidArgument",
      `"${cron.expression}" of ${definition.name} never fires: its time is past.`,
    );
  }

  async #run(scheduled: Scheduled): Promise<void> {
    const { cron, timetable, path } = scheduled;
    const { streams, clock } = this.#host;
    const { signal } = this.#stop;
    const leadership = new Leadership(this.#host, path);
    await streams.execute(schedule, path, { type: "Register", timetable }, SYSTEM);
    // When this host first saw the schedule's current revision. A schedule that is ahead of the clock counts from then.
    let seen = { revision: -1, sinceMs: 0 };
    while (!signal.aborted) {
      const { state, revision } = await streams.read(schedule, path);
      if (!state) return;
      const nowMs = clock.now();
      seen = { revision, sinceMs: revision === seen.revision ? Math.min(seen.sinceMs, nowMs) : nowMs };
      const afterMs = settledMs(nowMs < state.throughMs ? { ...state, throughMs: seen.sinceMs } : state, nowMs);
      const dueMs = nextFiringMs(cron, afterMs) ?? Infinity;
      // Only the leader's clock counts. Otherwise hosts whose clocks differ would move the schedule back and forth.
      const mustRewind = () => dueMs <= state.throughMs && leadership.isLeader;
      if (mustRewind()) await this.#rewind(scheduled, state.throughMs, afterMs);
      else if (nowMs < dueMs) await this.#waitBetween(afterMs, dueMs, mustRewind);
      else if (!leadership.isLeader) await leadership.awaitLeader(signal);
      else {
        leadership.holdWhile(() => false);
        await this.#fire(scheduled, dueMs, revision);
      }
    }
  }

  /** Returns when the firing is due, or when the clock has been set back to before `startMs`. */
  async #waitBetween(startMs: number, dueMs: number, isOver: () => boolean): Promise<void> {
    const { clock } = this.#host;
    const { signal } = this.#stop;
    while (!signal.aborted && !isOver() && startMs <= clock.now() && clock.now() < dueMs) {
      await pause(clock, Math.min(dueMs - clock.now(), WAIT_MS_MAX), signal);
    }
  }

  async #rewind({ definition, path }: Scheduled, fromMs: number, toMs: number): Promise<void> {
    const { streams, warn } = this.#host;
    await streams.execute(schedule, path, { type: "Rewind", fromMs, toMs }, SYSTEM);
    const detail = `It had reached ${timeOf(fromMs)}, and continues from ${timeOf(toMs)}. No firing is repeated.`;
    warn(`The schedule of ${definition.name} was ahead of the clock`, new Error(detail));
  }

  async #fire({ definition, cron, scheduleId, path }: Scheduled, dueMs: number, revision: number): Promise<void> {
    const { streams, enqueuer } = this.#host;
    const id = `_${timeOf(dueMs)}-${scheduleId.slice(0, 12)}`;
    const origin = { ...OWNER, cause: causeAt(path, revision) };
    const job = await enqueuer.enqueue(definition, cron.input, { id, partition: cron.partition }, origin);
    await streams.execute(schedule, path, { type: "Fire", dueMs, job }, SYSTEM);
  }
}
