import { type Decider, emit, nothing } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";
import { ADMIN_PARTITION } from "../path.ts";

export type Timetable = Readonly<{ jobType: string; expression: string; timeZone: string }>;

export type Schedule = Timetable &
  Readonly<{
    /** The schedule has handled every firing up to this time. */
    throughMs: number;
    /** The later values that `throughMs` had reached before the clock was set back. */
    reachedMs?: readonly number[];
  }>;

export type ScheduleCommand =
  | { type: "Register"; timetable: Timetable }
  | { type: "Fire"; dueMs: number; job: string }
  /** Moves the schedule back, because the clock is now behind `fromMs`, the time that the schedule had reached. */
  | { type: "Rewind"; fromMs: number; toMs: number };

export type ScheduleEvent =
  | { type: "ScheduleRegistered"; timetable: Timetable; throughMs: number }
  | { type: "ScheduleFired"; dueMs: number; job: string; throughMs: number }
  | { type: "ScheduleRewound"; throughMs: number };

export const schedulePath = (id: string): string => `${ADMIN_PARTITION}/_Schedule/${id}`;

const REACHED_KEPT = 16;

function evolve(state: Schedule | null, event: ScheduleEvent): Schedule | null {
  const { throughMs } = event;
  if (event.type === "ScheduleRegistered") return { ...event.timetable, throughMs };
  if (!state) return null;
  const { reachedMs: before = [], ...rest } = state;
  const reachedMs = [...before, state.throughMs].filter((ms) => ms > throughMs).slice(-REACHED_KEPT);
  return { ...rest, throughMs, ...(reachedMs.length > 0 && { reachedMs }) };
}

/**
 * Returns the time after which firings are due. Setting the clock back may itself have been a mistake, so when the
 * clock jumps forward again, the times that the schedule had already reached do not count as missed.
 */
export const settledMs = ({ throughMs, reachedMs = [] }: Schedule, nowMs: number): number =>
  Math.max(throughMs, ...reachedMs.filter((ms) => ms <= nowMs));

export const schedule: Decider<Schedule, ScheduleCommand, ScheduleEvent> & NodeKind<Schedule, ScheduleEvent> = {
  category: "schedule",
  ...builtIn({ nodeType: "Schedule", paths: /^Admin\/_Schedule\/[^/]+$/, evolveListed: evolve }),
  evolve,
  decide(state, command, { nowMs }) {
    if (command.type === "Register") {
      return state ? nothing : emit({ type: "ScheduleRegistered", timetable: command.timetable, throughMs: nowMs });
    }
    if (command.type === "Rewind") {
      return state?.throughMs === command.fromMs ? emit({ type: "ScheduleRewound", throughMs: command.toMs }) : nothing;
    }
    const { dueMs, job } = command;
    if (!state || dueMs <= state.throughMs) return nothing;
    // One late firing covers all the firings that were missed.
    return emit({ type: "ScheduleFired", dueMs, job, throughMs: Math.max(dueMs, nowMs) });
  },
};
