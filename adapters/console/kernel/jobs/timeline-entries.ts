import { evolveSummary, type JobEvent, type JobSummary } from "../../../../domain/kernel/job/job.ts";
import { describeWaits } from "../../../../domain/kernel/job/remarks.ts";
import { messageOfThrown } from "../../../../domain/kernel/job/step-failure.ts";
import { isOwnWait } from "../../../../domain/kernel/job/wait.ts";
import type { HistoryEntry } from "../../../../services/kernel/audit/entries.ts";
import { momentOf, NOTATION } from "../../words.ts";

type Description = Readonly<{
  title: string;
  detail?: string | undefined;
  result?: unknown;
  tone?: "good" | "wait" | "bad";
}>;

export type TimelineEntry = Description & Readonly<{ revision: number; at: string }>;

/** Returns undefined for an event that is not worth showing. `hasBegun` says that this attempt has run before. */
function describeEvent(event: JobEvent, actor: string, attempt: number, hasBegun: boolean): Description | undefined {
  switch (event.type) {
    case "JobEnqueued":
      return { title: `Enqueued by ${actor}` };
    case "JobStarted":
      return { title: `Attempt ${attempt} ${hasBegun ? "resumed" : "started"}` };
    case "JobStepCompleted":
      return { title: `Step “${event.name}” finished`, result: event.result, tone: "good" };
    case "JobStepFailed":
      return {
        title: `Step “${event.failure.name}” failed`,
        detail: messageOfThrown(event.failure.thrown),
        tone: "bad",
      };
    case "JobParked":
      return { title: "Parked", detail: describeWaits(event.waits, NOTATION), tone: "wait" };
    case "JobUnrouted":
      return { title: "Parked", detail: `No instance has ${event.lacks.join(", ")}.`, tone: "wait" };
    case "JobBlocked":
      return { title: "Blocked", detail: event.failure.message, tone: "wait" };
    case "JobSignalled":
      return { title: `Signal “${event.signal.name}” from ${actor}`, result: event.signal.value };
    case "JobWaitEnded":
      return {
        title: `${isOwnWait(event.name) ? "The wait" : `Wait “${event.name}”`} ${event.outcome ? "ended" : "reached its deadline"}`,
      };
    case "JobReleased":
      return { title: "Returned to its queue because its host stopped" };
    case "JobOrphaned":
      return { title: `Attempt ${attempt} lost its host`, detail: event.failure.message, tone: "bad" };
    case "JobRetryScheduled":
      return {
        title: `Attempt ${attempt} failed`,
        detail: `${event.failure.message}\nNext try: ${momentOf(event.dueMs)}`,
        tone: "bad",
      };
    case "JobFailed":
      return { title: `Failed in attempt ${attempt}`, detail: event.failure.message, tone: "bad" };
    case "JobRetried":
      return { title: `Retried by ${actor}` };
    case "JobCancelled":
      return { title: `Cancelled by ${actor}` };
    case "JobSucceeded":
      return { title: "Succeeded", tone: "good" };
    default:
      return undefined;
  }
}

const attemptOf = (job: JobSummary | null): string => `${job?.retries}.${job?.attempt}`;

/** `before` is the job as it was before the first of these events. */
export function timelineOf(history: readonly HistoryEntry[], before: JobSummary | null): readonly TimelineEntry[] {
  let job = before;
  let begun = job?.status === "queued" ? undefined : attemptOf(job);
  return history.flatMap(({ type, data, revision, at, actor, onBehalfOf }) => {
    const event = { type, ...data } as JobEvent;
    const entry = describeEvent(event, onBehalfOf ?? actor, job?.attempt ?? 1, begun === attemptOf(job));
    if (event.type === "JobStarted") begun = attemptOf(job);
    job = evolveSummary(job, event);
    return entry ? { ...entry, revision, at } : [];
  });
}
