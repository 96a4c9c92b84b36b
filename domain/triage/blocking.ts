import { type Decision, emit, nothing, refuse } from "../decider.ts";
import { type Failure, type Job, type JobEvent, placementOf } from "../job/job.ts";
import type { RetryPolicy } from "../job/retry-policy.ts";
import type { Wait } from "../job/wait.ts";
import { type Blocker, describeBlocker, waitNameOf } from "./blocker.ts";

// The job decider's part in triage.

export type BlockingCommand =
  | { type: "ParkOn"; epoch: number; wait: Wait }
  /** A person says what a failed job was lacking. */
  | { type: "Triage"; blocker: Blocker };

/** Being blocked costs no attempt, unless that blocker has been lifted before: a wrong diagnosis must not spin. */
export function block(job: Job, failure: Failure & { blocker: Blocker }, policy: RetryPolicy): Decision<JobEvent> {
  const waitName = waitNameOf(failure.blocker);
  const attempt = job.attempt + (job.steps.some(({ name }) => name === waitName) ? 1 : 0);
  if (attempt > policy.attemptsMax) return emit({ type: "JobFailed", failure });
  return emit({ type: "JobBlocked", failure, epoch: job.epoch, attempt });
}

export function decideBlocking(job: Job, command: BlockingCommand, path: string): Decision<JobEvent> {
  const { status, epoch, waits, failure } = job;
  const isBlockedFor = (waitName: string) =>
    status === "parked" && failure?.blocker !== undefined && waitNameOf(failure.blocker) === waitName;
  if (command.type === "ParkOn") {
    const awaitsTriage = command.epoch === epoch && waits?.length === 0 && isBlockedFor(command.wait.name);
    return awaitsTriage ? emit({ type: "JobParked", waits: [command.wait] }) : nothing;
  }
  const { blocker } = command;
  if (isBlockedFor(waitNameOf(blocker))) return nothing;
  if (status !== "failed") return refuse("Conflict", `${path} is ${status}. Only a failed job can be triaged.`);
  return emit<JobEvent>(
    { type: "JobRetried", placement: placementOf(job), epoch, retries: job.retries + 1 },
    { type: "JobBlocked", failure: { code: "Blocked", message: describeBlocker(blocker), blocker }, epoch, attempt: 1 },
  );
}
