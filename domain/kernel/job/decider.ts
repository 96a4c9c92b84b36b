import { afterRecording, type Reads } from "../access/reads.ts";
import { type Decider, type Decision, emit, notFound, nothing, refuse } from "../decider.ts";
import type { Routing } from "../instance/instance.ts";
import type { Json } from "../json.ts";
import { guarded } from "../node/guarded.ts";
import type { NodeKind } from "../node/node.ts";
import type { Blocker } from "./blocker.ts";
import { block, blockFailed, follow, type Verdict } from "./blocking.ts";
import type { Spending } from "./budget.ts";
import type { Failure } from "./failure.ts";
import {
  awaitsStart,
  evolveJob,
  evolveSummary,
  hasEnded,
  type Job,
  type JobEvent,
  type Placement,
  type Progress,
  placementOf,
} from "./job.ts";
import { delayAfter, type RetryPolicy } from "./retry-policy.ts";
import type { StepFailure } from "./step-failure.ts";
import { suspicionOf } from "./suspicion.ts";
import { awaitsSignal, type Signal, type Wait, type WaitOutcome } from "./wait.ts";

/** What the holder of a lease reports. */
export type Report =
  | { type: "CompleteStep"; name: string; result: Json | undefined; after?: number | undefined }
  | { type: "FailStep"; failure: StepFailure }
  | { type: "Progress"; progress: Progress }
  | { type: "Spend"; spent: Spending }
  | { type: "Park"; waits: readonly Wait[] }
  /** Like `Park`, for a job that goes on running. */
  | { type: "Wait"; waits: readonly Wait[] }
  | { type: "EndOpenWait"; name: string; outcome: WaitOutcome }
  | { type: "Succeed"; result: Json | undefined; leftChildren?: true | undefined }
  /** Without a policy, the failure is final. */
  | { type: "Fail"; failure: Failure; policy: RetryPolicy | undefined }
  /** Records what the job has read, and nothing else. */
  | { type: "Read" }
  | { type: "Release" };

export type JobCommand =
  | (Report & { epoch: number; reads?: Reads | undefined })
  | {
      type: "Enqueue";
      placement: Placement;
      input: Json | undefined;
      dueMs?: number | undefined;
      reads?: Reads | undefined;
    }
  /**
   * `retries` is the count that the host last saw. If it is stale, the start is ignored, because a retry moves the job
   * to the back of the line for its concurrency key.
   */
  | { type: "Start"; jobType: string; host: string; routing: Routing; retries?: number | undefined }
  | { type: "ParkUnrouted"; lacks: readonly string[] }
  | { type: "Orphan"; epoch: number; policy: RetryPolicy; hadNeighbours?: boolean }
  | { type: "Clear" }
  | { type: "Signal"; signal: Signal; reads?: Reads | undefined }
  | { type: "EndWait"; name: string; outcome: WaitOutcome }
  | { type: "Cancel" }
  | Verdict
  | { type: "Triage"; blocker: Blocker }
  /** With `afterRetries`, the command does nothing unless the job has been retried exactly that many times. */
  | { type: "Retry"; afterRetries?: number };

/** Hands each signal, oldest first, to the first wait that is still open for it. */
function deliver(signals: readonly Signal[], waits: readonly Wait[]): JobEvent[] {
  const open = new Set(waits);
  return signals.flatMap(({ name, value }) => {
    for (const wait of open) {
      const index = wait.any.findIndex((condition) => awaitsSignal(condition, name));
      if (index < 0) continue;
      open.delete(wait);
      return [{ type: "JobWaitEnded", name: wait.name, outcome: { index, value }, signal: name }];
    }
    return [];
  });
}

const UNTAKEN_SIGNALS_MAX = 10_000;

function receive(state: Job, signal: Signal, path: string): Decision<JobEvent> {
  if (signal.id !== undefined && state.signalIds?.includes(signal.id)) return nothing;
  if (hasEnded(state)) return refuse("Conflict", `${path} has ended (${state.status}), so it cannot be signalled.`);
  const delivered = deliver([signal], state.status === "parked" ? (state.waits ?? []) : []);
  if (delivered.length === 0 && state.signals.length >= UNTAKEN_SIGNALS_MAX) {
    return refuse("TooLarge", `${path} already has ${UNTAKEN_SIGNALS_MAX} unconsumed signals. Send this one later.`);
  }
  return emit<JobEvent>({ type: "JobSignalled", signal }, ...delivered);
}

function beginWaits(state: Job, type: "JobParked" | "JobWaiting", requested: readonly Wait[]): Decision<JobEvent> {
  // A job recomputes its deadlines and revisions on every resume, so keep the ones that were recorded first.
  const earlier = new Map(state.waits?.map((wait) => [wait.name, wait]));
  const waits = requested.map((wait) => ({
    ...wait,
    deadlineMs: earlier.get(wait.name)?.deadlineMs ?? wait.deadlineMs,
    from: wait.from && { ...wait.from, ...earlier.get(wait.name)?.from },
  }));
  // A running handler may not have replayed all of its waits yet, so the earlier ones stay open.
  for (const { name } of waits) earlier.delete(name);
  const open = type === "JobWaiting" ? [...waits, ...earlier.values()] : waits;
  return emit<JobEvent>({ type, waits: open }, ...deliver(state.signals, waits));
}

const hasStep = ({ steps }: Job, name: string): boolean => steps.some((step) => step.name === name);

const endWait = ({ waits }: Job, { name, outcome }: { name: string; outcome: WaitOutcome }): Decision<JobEvent> =>
  waits?.some((wait) => wait.name === name) ? emit({ type: "JobWaitEnded", name, outcome }) : nothing;

/** The lease holder continues after these reports, so they must be refused, not ignored, once the run is over. */
const RECORDS: ReadonlySet<Report["type"]> = new Set(["CompleteStep", "FailStep", "Wait", "EndOpenWait", "Read"]);

function accept(state: Job, report: Report, nowMs: number): Decision<JobEvent> {
  switch (report.type) {
    case "CompleteStep":
      if (hasStep(state, report.name)) return nothing;
      return emit({ type: "JobStepCompleted", name: report.name, result: report.result, after: report.after });
    case "FailStep":
      return emit({ type: "JobStepFailed", failure: report.failure });
    case "Progress":
      return emit({ type: "JobProgressed", progress: report.progress });
    case "Spend":
      return emit({ type: "JobSpent", spent: report.spent });
    case "Park":
      return beginWaits(state, "JobParked", report.waits);
    case "Wait":
      // A wait may have ended while this report was in flight.
      return beginWaits(
        state,
        "JobWaiting",
        report.waits.filter(({ name }) => !hasStep(state, name)),
      );
    case "EndOpenWait":
      return endWait(state, report);
    case "Succeed":
      return emit({ type: "JobSucceeded", result: report.result, leftChildren: report.leftChildren });
    case "Fail": {
      const { failure, policy } = report;
      if (policy && failure.blocker) return block(state, failure, failure.blocker, policy);
      if (!policy || state.attempt >= policy.attemptsMax) return emit({ type: "JobFailed", failure });
      return emit({ type: "JobRetryScheduled", failure, dueMs: nowMs + delayAfter(state.attempt, policy) });
    }
    case "Read":
      return nothing;
    case "Release":
      return emit({ type: "JobReleased" });
  }
}

/** A job that is blamed for a lost host uses up an attempt. Otherwise it could crash hosts forever. */
function orphan(state: Job, { attemptsMax }: RetryPolicy, hadNeighbours = false): Decision<JobEvent> {
  const failure = { code: "HostLost", message: `The host ${state.host} stopped while it ran this job.` };
  if (hadNeighbours && suspicionOf(state) !== "prime")
    return emit({ type: "JobOrphaned", failure, keepsAttempt: true });
  return emit({ type: state.attempt >= attemptsMax ? "JobFailed" : "JobOrphaned", failure });
}

export const job: Decider<Job, JobCommand, JobEvent> & NodeKind<Job, JobEvent> = {
  category: "job",
  ...guarded({ nodeType: "Job", paths: /^[^/]+\/_Job\/[^/]+$/, evolveListed: evolveSummary }),
  evolve: evolveJob,
  isAtRest: ({ status }) => status === "succeeded",

  decide(state, command, { path, nowMs }) {
    if (command.type === "Enqueue") {
      const { placement, input, dueMs, reads = [] } = command;
      if (!state) return emit({ type: "JobEnqueued", placement, input, dueMs, reads });
      if (state.jobType === placement.jobType) return nothing;
      return refuse("NodeAlreadyExists", `The id of ${path} is taken by a job of type ${state.jobType}.`);
    }
    if (!state) return command.type === "Start" ? nothing : notFound(path);
    const { status, epoch } = state;
    switch (command.type) {
      case "Start":
        if (!awaitsStart(state) || state.jobType !== command.jobType || nowMs < (state.dueMs ?? 0)) return nothing;
        if (command.retries !== undefined && command.retries !== state.retries) return nothing;
        return emit({ type: "JobStarted", epoch: epoch + 1, host: command.host, routing: command.routing });
      case "ParkUnrouted":
        return status === "queued" ? emit({ type: "JobUnrouted", lacks: command.lacks }) : nothing;
      case "Orphan":
        return status === "running" && command.epoch === epoch
          ? orphan(state, command.policy, command.hadNeighbours)
          : nothing;
      case "Clear":
        return !hasEnded(state) && suspicionOf(state) === "suspect" ? emit({ type: "JobCleared" }) : nothing;
      case "Signal":
        return afterRecording(path, state, command.reads, receive(state, command.signal, path));
      case "EndWait":
        // A running job has already loaded its steps, so only its lease holder may end its waits.
        return status === "running" ? nothing : endWait(state, command);
      case "Cancel":
        return hasEnded(state) ? nothing : emit({ type: "JobCancelled" });
      case "ParkOn":
      case "RequirePlatform":
        return follow(state, command);
      case "Triage":
        return blockFailed(state, command.blocker, path);
      case "Retry":
        if ((command.afterRetries ?? state.retries) !== state.retries) return nothing;
        if (status === "succeeded") return refuse("Conflict", `${path} has succeeded, and does not run again.`);
        if (!hasEnded(state)) return nothing;
        return emit({ type: "JobRetried", placement: placementOf(state), epoch, retries: state.retries + 1 });
      default:
        if (command.epoch === epoch && status === "running") {
          return afterRecording(path, state, command.reads, accept(state, command, nowMs));
        }
        // Ignore a late report of the same epoch, such as a resent result, unless the run would continue after it. In
        // all other cases the sender must learn that it has lost the lease.
        if (command.epoch === epoch && !RECORDS.has(command.type)) return nothing;
        return refuse("StaleLease", `${path} is no longer running under epoch ${command.epoch}.`);
    }
  },
};
