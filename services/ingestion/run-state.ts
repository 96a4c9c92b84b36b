import { combineLatest, combineLatestWith, distinctUntilChanged, map, type Observable, of, switchMap } from "rxjs";
import { approval as approvalKind } from "../../domain/approval/decider.ts";
import type { StorageBinding } from "../../domain/binding/binding.ts";
import { job as jobKind } from "../../domain/job/decider.ts";
import { hasEnded, type Job } from "../../domain/job/job.ts";
import type { Host } from "../host.ts";
import { jobsOfRun, PROVISION_STEP } from "./initialize.ts";

/** How a run stands. It tells nothing of the documents, so an admin without rights in the partition may see it. */
export type RunState =
  | Readonly<{ state: "starting" | "ingesting" | "done" }>
  /** It waits for the approval, or else for a model that is down. */
  | Readonly<{ state: "parked"; approval?: string; reason: string }>
  | Readonly<{ state: "failed"; reason: string }>;

const failed = ({ failure }: Job): RunState => ({ state: "failed", reason: failure?.message ?? "It was cancelled." });

function beforeIngest(host: Host, job: Job | null): Observable<RunState> {
  if (job && hasEnded(job) && job.status !== "succeeded") return of(failed(job));
  const approval = job?.steps.findLast(({ name }) => name.startsWith(`${PROVISION_STEP}: request`))?.result;
  if (typeof approval !== "string") return of({ state: "starting" });
  return host.feed.heads$(approvalKind, approval).pipe(
    map(({ state }): RunState => {
      if (state?.status !== "pending") return { state: "starting" };
      const who =
        state.approvers.length > 0 ? `${state.approvers.join(" or ")} to sign` : "an approver to be picked for";
      return { state: "parked", approval, reason: `It waits for ${who} ${approval}.` };
    }),
  );
}

function ofIngest(job: Job): RunState {
  if (!hasEnded(job)) return { state: "ingesting" };
  return job.status === "succeeded" ? { state: "done" } : failed(job);
}

export function runState$(host: Host, name: string, binding: StorageBinding, run: number): Observable<RunState> {
  const { initialize, ingest } = jobsOfRun(name, binding, run);
  return combineLatest([host.feed.heads$(jobKind, initialize), host.feed.heads$(jobKind, ingest)]).pipe(
    switchMap(([first, second]) => {
      // Until the first job has ended, a new request would still join this run.
      if (second.state)
        return of<RunState>(first.state && hasEnded(first.state) ? ofIngest(second.state) : { state: "ingesting" });
      return beforeIngest(host, first.state);
    }),
    combineLatestWith(host.models.outages.halting$(binding.partition, `-${name}-${run}`)),
    map(
      ([own, outage]): RunState =>
        outage !== undefined && (own.state === "starting" || own.state === "ingesting")
          ? { state: "parked", reason: outage }
          : own,
    ),
    distinctUntilChanged((a, b) => JSON.stringify(a) === JSON.stringify(b)),
  );
}
