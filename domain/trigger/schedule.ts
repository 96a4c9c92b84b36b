import { type Decider, emit, nothing } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";
import { ADMIN_PARTITION } from "../path.ts";

export type Timetable = Readonly<{ jobType: string; expression: string; timeZone: string }>;

/** No firing is owed for any time up to `throughMs`. */
export type Schedule = Timetable & Readonly<{ throughMs: number }>;

export type ScheduleCommand = { type: "Register"; timetable: Timetable } | { type: "Fire"; dueMs: number; job: string };

export type ScheduleEvent =
  | { type: "ScheduleRegistered"; timetable: Timetable; throughMs: number }
  | { type: "ScheduleFired"; dueMs: number; job: string; throughMs: number };

export const schedulePath = (id: string): string => `${ADMIN_PARTITION}/_Schedule/${id}`;

function evolve(state: Schedule | null, event: ScheduleEvent): Schedule | null {
  const { throughMs } = event;
  return event.type === "ScheduleRegistered" ? { ...event.timetable, throughMs } : state && { ...state, throughMs };
}

export const schedule: Decider<Schedule, ScheduleCommand, ScheduleEvent> & NodeKind<Schedule, ScheduleEvent> = {
  category: "schedule",
  ...builtIn({ nodeType: "Schedule", paths: /^Admin\/_Schedule\/[^/]+$/, evolveListed: evolve }),
  evolve,
  decide(state, command, { nowMs }) {
    if (command.type === "Register") {
      return state ? nothing : emit({ type: "ScheduleRegistered", timetable: command.timetable, throughMs: nowMs });
    }
    const { dueMs, job } = command;
    if (!state || dueMs <= state.throughMs) return nothing;
    // A late firing stands for all that were missed since.
    return emit({ type: "ScheduleFired", dueMs, job, throughMs: Math.max(dueMs, nowMs) });
  },
};
