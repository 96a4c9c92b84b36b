import { setMaxListeners } from "node:events";
import { causeAt } from "../../domain/envelope.ts";
import { schedule, schedulePath } from "../../domain/trigger/schedule.ts";
import { Duty } from "../cluster/duty.ts";
import { derivedId } from "../derived-id.ts";
import type { Host } from "../host.ts";
import { OWNER, SYSTEM } from "../identities.ts";
import type { JobDefinition } from "../jobs/definition.ts";
import { persist } from "../persist.ts";
import { pause } from "../ports/clock.ts";
import { type JobCron, nextFiringMs } from "./cron.ts";

/** Timers stand still while a machine sleeps, so a long wait is made in parts. */
const WAIT_MS_MAX = 3_600_000;

function scheduleOf(definition: JobDefinition, cron: JobCron) {
  const timetable = { jobType: definition.name, expression: cron.expression, timeZone: cron.timeZone };
  const scheduleId = derivedId(JSON.stringify([timetable, cron.partition, cron.input]));
  return { definition, cron, timetable, scheduleId, path: schedulePath(scheduleId) };
}

/** Enqueues jobs on their schedules. A runner that was replaced repeats nothing: a job's id is made of the time it was due. */
export class Scheduler {
  /** The schedules that this host may come to keep. */
  readonly duties: readonly string[];
  readonly #host: Host;
  readonly #stop = new AbortController();
  readonly #keeping: Promise<unknown>;

  constructor(host: Host, definitions: readonly JobDefinition[]) {
    const { signal } = this.#stop;
    setMaxListeners(0, signal);
    this.#host = host;
    const surroundings = { log: host.log, clock: host.clock, warn: host.warn, signal };
    const all = definitions.flatMap((definition) => definition.crons.map((cron) => scheduleOf(definition, cron)));
    this.duties = all.map(({ path }) => path);
    this.#keeping = Promise.all(
      all.map((one) => persist(surroundings, `keep the schedule of ${one.definition.name}`, () => this.#keep(one))),
    );
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#keeping;
  }

  async #keep({ definition, cron, timetable, scheduleId, path }: ReturnType<typeof scheduleOf>): Promise<void> {
    const { streams, clock, enqueuer } = this.#host;
    const { signal } = this.#stop;
    const { partition, input } = cron;
    const duty = new Duty(this.#host, path);
    await streams.execute(schedule, path, { type: "Register", timetable }, SYSTEM);
    while (!signal.aborted) {
      const { state, revision } = await streams.read(schedule, path);
      const dueMs = state ? nextFiringMs(cron, state.throughMs) : undefined;
      if (dueMs === undefined) return;
      if (clock.now() < dueMs) {
        await pause(clock, Math.min(dueMs - clock.now(), WAIT_MS_MAX), signal);
        continue;
      }
      if (!duty.isMine) {
        await duty.awaitRunner(signal);
        continue;
      }
      duty.holdWhile(() => false);
      const id = `_${new Date(dueMs).toISOString()}-${scheduleId.slice(0, 12)}`;
      const origin = { ...OWNER, cause: causeAt(path, revision) };
      const job = await enqueuer.enqueue(definition, input, { id, partition }, origin);
      await streams.execute(schedule, path, { type: "Fire", dueMs, job }, SYSTEM);
    }
  }
}
