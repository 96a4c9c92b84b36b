import { type Decision, emit, nothing, refuse } from "../decider.ts";
import { type Blocker, waitNameOf } from "./blocker.ts";
import type { Failure } from "./failure.ts";
import { type Job, type JobEvent, placementOf } from "./job.ts";
import { describeBlocker } from "./remarks.ts";
import type { RetryPolicy } from "./retry-policy.ts";
import type { Wait } from "./wait.ts";

// The job decider's rules for blocked jobs and their triage.

export type Verdict =
  { type: "ParkOn"; epoch: number; wait: Wait } | { type: "RequirePlatform"; epoch: number; atLeast: string };

const requiresPlatform = ({ requires }: Job, atLeast: string): boolean =>
  (requires?.platform ?? "").localeCompare(atLeast, "en", { numeric: true }) >= 0;

function wasResolved(job: Job, blocker: Blocker): boolean {
  if (blocker.kind === "platform-version") return requiresPlatform(job, blocker.atLeast);
  const waitName = waitNameOf(blocker);
  return job.steps.some(({ name }) => name === waitName);
}

/**
 * Being blocked costs no attempt. Reporting a blocker that is already resolved does, so that a wrong diagnosis cannot
 * loop forever.
 */
export function block(job: Job, failure: Failure, blocker: Blocker, { attemptsMax }: RetryPolicy): Decision<JobEvent> {
  const attempt = job.attempt + (wasResolved(job, blocker) ? 1 : 0);
  if (attempt > attemptsMax) return emit({ type: "JobFailed", failure });
  return emit({ type: "JobBlocked", failure: { ...failure, blocker }, epoch: job.epoch, attempt });
}

/** Handles manual triage: a person names the blocker that made a job fail, and the job parks on it. */
export function blockFailed(job: Job, blocker: Blocker, path: string): Decision<JobEvent> {
  const { status, epoch, failure } = job;
  if (status === "parked" && failure?.blocker && waitNameOf(failure.blocker) === waitNameOf(blocker)) return nothing;
  if (status !== "failed") return refuse("Conflict", `${path} is ${status}. Only a failed job can be triaged.`);
  return emit<JobEvent>(
    { type: "JobRetried", placement: placementOf(job), epoch, retries: job.retries + 1 },
    { type: "JobBlocked", failure: { code: "Blocked", message: describeBlocker(blocker), blocker }, epoch, attempt: 1 },
  );
}

export function follow(job: Job, verdict: Verdict): Decision<JobEvent> {
  const awaitsVerdict = job.status === "parked" && job.waits?.length === 0 && !job.lacks;
  if (!awaitsVerdict || verdict.epoch !== job.epoch) return nothing;
  if (verdict.type === "ParkOn") return emit({ type: "JobParked", waits: [verdict.wait] });
  const platform = requiresPlatform(job, verdict.atLeast) ? {} : { platform: verdict.atLeast };
  return emit({ type: "JobRequirementsRaised", requires: { ...job.requires, ...platform } });
}
