import { setMaxListeners } from "node:events";
import { causeAt } from "../../domain/envelope.ts";
import { schedule, schedulePath } from "../../domain/trigger/schedule.ts";
import { derivedId } from "../derived-id.ts";
import type { Host } from "../host.ts";
import { OWNER, SYSTEM } from "../identities.ts";
import type { JobDefinition } from "../jobs/definition.ts";
import { pause } from "../ports/clock.ts";
import { persist } from "../processes/reactor.ts";
import { type JobCron, nextFiringMs } from "./cron.ts";

/** Timers stand still while a machine sleeps, so a long wait is made in parts. */
const WAIT_MS_MAX = 3_600_000;

/** Enqueues jobs on their schedules. Every host may try: a firing's job has an id made of the time it was due. */
export class Scheduler {
  readonly #host: Host;
  readonly #stop = new AbortController();
  readonly #keeping: Promise<unknown>;

  constructor(host: Host, definitions: readonly JobDefinition[]) {
    const { signal } = this.#stop;
    setMaxListeners(0, signal);
    this.#host = host;
    const surroundings = { log: host.log, clock: host.clock, warn: host.warn, signal };
    this.#keeping = Promise.all(
      definitions.flatMap((definition) =>
        definition.crons.map((cron) =>
          persist(surroundings, `keep the schedule of ${definition.name}`, () => this.#keep(definition, cron)),
        ),
      ),
    );
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#keeping;
  }

  async #keep(definition: JobDefinition, cron: JobCron): Promise<void> {
    const { streams, clock, enqueuer } = this.#host;
    const { signal } = this.#stop;
    const { expression, timeZone, partition, input } = cron;
    const timetable = { jobType: definition.name, expression, timeZone };
    const scheduleId = derivedId(JSON.stringify([timetable, partition, input]));
    const path = schedulePath(scheduleId);
    await streams.execute(schedule, path, { type: "Register", timetable }, SYSTEM);
    while (!signal.aborted) {
      const { state, revision } = await streams.read(schedule, path);
      const dueMs = state ? nextFiringMs(cron, state.throughMs) : undefined;
      if (dueMs === undefined) return;
      if (clock.now() < dueMs) {
        await pause(clock, Math.min(dueMs - clock.now(), WAIT_MS_MAX), signal);
        continue;
      }
      const id = `_${new Date(dueMs).toISOString()}-${scheduleId.slice(0, 12)}`;
      const origin = { ...OWNER, cause: causeAt(path, revision) };
      const job = await enqueuer.enqueue(definition, input, { id, partition }, origin);
      await streams.execute(schedule, path, { type: "Fire", dueMs, job }, SYSTEM);
    }
  }
}
