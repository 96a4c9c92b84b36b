import {
  combineLatest,
  combineLatestWith,
  distinctUntilChanged,
  map,
  type Observable,
  of,
  startWith,
  switchMap,
} from "rxjs";
import type { StorageBinding } from "../../../domain/documents/binding/binding.ts";
import { INGEST_SERVICE } from "../../../domain/kernel/access/subjects.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { hasEnded, type Job } from "../../../domain/kernel/job/job.ts";
import { describeBlocker } from "../../../domain/kernel/job/remarks.ts";
import { ADMIN_PARTITION } from "../../../domain/kernel/path.ts";
import { pausedNotice, queue as queueKind, queuePath } from "../../../domain/kernel/queue/queue.ts";
import { approval as approvalKind } from "../../../domain/workflow/approval/decider.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { INGEST_QUEUE } from "../queue.ts";
import { jobsOfRun, PROVISION_STEP } from "./initialize.ts";
import { stalled$ } from "./stalls.ts";

/**
 * The state of a run. It reveals nothing about the documents, so an admin without rights in the partition may see it.
 */
export type RunState =
  | Readonly<{ state: "starting" | "ingesting" | "done" }>
  /** The run waits for an approval, a paused queue, a revoked right or a model that is down. */
  | Readonly<{ state: "parked"; approval?: string; reason: string }>
  | Readonly<{ state: "failed"; reason: string }>;

const failed = ({ failure }: Job): RunState => ({ state: "failed", reason: failure?.message ?? "It was cancelled." });

/** Reports the run as parked while its queue in this partition is paused. */
function unlessPaused$(host: Kernel, partition: string, going: RunState): Observable<RunState> {
  const reason = pausedNotice(partition, INGEST_QUEUE);
  return host.feed
    .heads$(queueKind, queuePath(partition, INGEST_QUEUE))
    .pipe(map(({ state }) => (state?.paused ? { state: "parked", reason } : going)));
}

/** Without this right, each job of the run is blocked as soon as it spawns another. */
function unlessRevoked$({ access }: Kernel, partition: string, going$: Observable<RunState>): Observable<RunState> {
  const path = queuePath(partition, INGEST_QUEUE);
  const reason = describeBlocker({ kind: "permission", actor: INGEST_SERVICE, permission: "Execute", path });
  return access.changes$.pipe(
    startWith(undefined),
    switchMap(() => access.allows({ actor: INGEST_SERVICE }, "Execute", path)),
    switchMap((isAllowed) => (isAllowed ? going$ : of<RunState>({ state: "parked", reason }))),
  );
}

function beforeIngest$(host: Kernel, partition: string, job: Job | null): Observable<RunState> {
  if (job && hasEnded(job) && job.status !== "succeeded") return of(failed(job));
  const starting$ = unlessPaused$(host, ADMIN_PARTITION, { state: "starting" });
  if (job?.status === "parked" && job.failure?.blocker?.kind === "permission")
    return unlessRevoked$(host, partition, starting$);
  const approval = job?.steps.findLast(({ name }) => name.startsWith(`${PROVISION_STEP}: request`))?.result;
  if (typeof approval !== "string") return starting$;
  return host.feed.heads$(approvalKind, approval).pipe(
    switchMap(({ state }) => {
      if (state?.status !== "pending") return starting$;
      const who =
        state.approvers.length > 0 ? `${state.approvers.join(" or ")} to sign` : "an approver to be picked for";
      return of<RunState>({ state: "parked", approval, reason: `It waits for ${who} ${approval}.` });
    }),
  );
}

export function runState$(host: Kernel, name: string, binding: StorageBinding, run: number): Observable<RunState> {
  const { partition } = binding;
  const { initialize, ingest } = jobsOfRun(name, binding, run);
  return combineLatest([host.feed.heads$(jobKind, initialize), host.feed.heads$(jobKind, ingest)]).pipe(
    switchMap(([{ state: first }, { state: second }]) => {
      if (!second) return beforeIngest$(host, partition, first);
      if (!hasEnded(second))
        return unlessRevoked$(host, partition, unlessPaused$(host, partition, { state: "ingesting" }));
      // Until the first job has ended, a new request would still join this run.
      if (!first || !hasEnded(first)) return unlessPaused$(host, ADMIN_PARTITION, { state: "ingesting" });
      return of<RunState>(second.status === "succeeded" ? { state: "done" } : failed(second));
    }),
    combineLatestWith(stalled$(host, partition, `-${name}-${run}`)),
    map(
      ([own, outage]): RunState =>
        outage !== undefined && (own.state === "starting" || own.state === "ingesting")
          ? { state: "parked", reason: outage }
          : own,
    ),
    distinctUntilChanged((a, b) => JSON.stringify(a) === JSON.stringify(b)),
  );
}
