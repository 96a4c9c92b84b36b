import { type Reads, type ReadsRecorded, withReads } from "../access/reads.ts";
import type { Requirements, Routing } from "../instance/instance.ts";
import type { Json } from "../json.ts";
import type { Blocker } from "./blocker.ts";
import { type Spending, sumOf } from "./budget.ts";
import type { Failure } from "./failure.ts";
import type { StepFailure } from "./step-failure.ts";
import { CLEARED } from "./suspicion.ts";
import type { Condition, Signal, Wait, WaitOutcome } from "./wait.ts";

export const JOB_STATUSES = ["queued", "running", "parked", "succeeded", "failed", "cancelled"] as const;
/** The status of a job. A `parked` job is waiting for something, and holds no slot. */
export type JobStatus = (typeof JOB_STATUSES)[number];

/** What decides where and when a job runs. It is fixed at enqueue. */
export type Placement = Readonly<{
  jobType: string;
  /** The name of a queue in the job's partition. */
  queue: string;
  /** Within a tier and a partition, a job with a higher priority starts first. Default: 0. */
  priority?: number | undefined;
  /** Jobs of a partition that share a key run one at a time. Each ends before the next starts. */
  concurrencyKey?: string | undefined;
  requires?: Requirements | undefined;
  /** The path of the job that spawned this one. */
  parent?: string | undefined;
}>;

/** How much of its work a job has done, as it reports with `job.progress`. */
export type Progress = Readonly<{ done: number; total?: number | undefined; message?: string | undefined }>;

/** A job without its large fields, such as its input and steps. It is enough to list and dispatch the job. */
export type JobSummary = Placement &
  Readonly<{
    status: JobStatus;
    /** The lease number, which rises with every start. Only the run with the current epoch may write. */
    epoch: number;
    /** The attempt number starts at 1, and rises with each failure. Parking and resuming do not change it. */
    attempt: number;
    /** The number of manual retries. */
    retries: number;
    /** How many hosts in a row were lost while running this job, with no progress in between. */
    hostsLost?: number | undefined;
    /** The id of the host process that last started the job. */
    host?: string | undefined;
    routing?: Routing | undefined;
    /** The requirements that no instance meets. The job is parked, but an instance that meets them can start it. */
    lacks?: readonly string[] | undefined;
    progress?: Progress | undefined;
    /** The total spending of all attempts since the last manual retry. */
    spent?: Spending | undefined;
    /** A queued job does not start before this time. */
    dueMs?: number | undefined;
    /** The waits that are still open. */
    waits?: readonly Wait[] | undefined;
    /** The most recent failure. */
    failure?: Failure | undefined;
    /** Set if the caller may not read everything that the job has read. Only type, queue and status are shown. */
    isWithheld?: true;
  }>;

export type Step = Readonly<{
  name: string;
  result?: Json | undefined;
  /** Set for a result that was fetched after a wait. It is the number of steps to replay before this one. */
  after?: number | undefined;
}>;

/** The full state of a job, including its status, input, steps and result. */
export type Job = JobSummary &
  Readonly<{
    input: Json | undefined;
    steps: readonly Step[];
    /** The failures that the handler has continued from. They are final, so every resume replays them. */
    failures?: readonly StepFailure[] | undefined;
    /** The signals that no wait has consumed yet. */
    signals: readonly Signal[];
    /** The ids of all signals that had one, consumed or not. They make a signal safe to resend. */
    signalIds?: readonly string[] | undefined;
    result?: Json | undefined;
    /** Set if the job succeeded without learning the outcome of all its children. */
    leftChildren?: true | undefined;
    reads?: Reads | undefined;
  }>;

/** An event in the history of a job. */
export type JobEvent =
  | { type: "JobEnqueued"; placement: Placement; input: Json | undefined; dueMs?: number | undefined; reads?: Reads }
  | ReadsRecorded
  | { type: "JobStarted"; epoch: number; host: string; routing: Routing }
  | { type: "JobUnrouted"; lacks: readonly string[] }
  | { type: "JobProgressed"; progress: Progress }
  | { type: "JobSpent"; spent: Spending }
  | { type: "JobStepCompleted"; name: string; result: Json | undefined; after?: number | undefined }
  | { type: "JobStepFailed"; failure: StepFailure }
  | { type: "JobParked"; waits: readonly Wait[] }
  /** The job has opened these waits, but does not park because steps are still running. */
  | { type: "JobWaiting"; waits: readonly Wait[] }
  | { type: "JobSignalled"; signal: Signal }
  /** `signal` names the signal that the wait consumed. */
  | { type: "JobWaitEnded"; name: string; outcome: WaitOutcome; signal?: string }
  /** The job's host shut down cleanly, and returned the job to its queue. */
  | { type: "JobReleased" }
  /** The host died or stopped sending heartbeats. The job keeps its attempt if another job may be the cause. */
  | { type: "JobOrphaned"; failure: Failure; keepsAttempt?: true | undefined }
  /** The job is no longer a suspect, because another job was found to crash hosts. */
  | { type: "JobCleared" }
  | { type: "JobRetryScheduled"; failure: Failure; dueMs: number }
  /** The job is parked, and triage will decide what it waits for. */
  | { type: "JobBlocked"; failure: Failure & { blocker: Blocker }; epoch: number; attempt: number }
  | { type: "JobRequirementsRaised"; requires: Requirements }
  | { type: "JobSucceeded"; result: Json | undefined; leftChildren?: true | undefined }
  | { type: "JobFailed"; failure: Failure }
  | { type: "JobCancelled" }
  /** This event repeats the placement and counters, because dispatchers forget a job once it has ended. */
  | { type: "JobRetried"; placement: Placement; epoch: number; retries: number };

/** Returns an id that sorts by time, which keeps the indexes of the log and the read models compact. */
export const jobIdAt = (nowMs: number, uuid: string): string =>
  `${Math.floor(nowMs).toString(36).padStart(9, "0")}-${uuid.slice(19)}`;

/** Returns the path of a job's node, `PARTITION/_Job/ID`. */
export const jobPath = (partition: string, id: string): string => `${partition}/_Job/${id}`;

/** Whether a job has succeeded, failed or been cancelled. */
export const hasEnded = ({ status }: JobSummary): boolean =>
  status === "succeeded" || status === "failed" || status === "cancelled";

/** Returns the wait conditions for a job's end. One of them is met once the job has ended. */
export const endOf = (path: string): readonly Condition[] =>
  ["succeeded", "failed", "cancelled"].map((status) => ({ node: path, matches: { status } }));

export const awaitsStart = ({ status, lacks }: JobSummary): boolean => status === "queued" || lacks !== undefined;

function summaryChange(job: JobSummary, event: JobEvent): Partial<JobSummary> {
  switch (event.type) {
    case "JobStarted":
      return {
        status: "running",
        epoch: event.epoch,
        host: event.host,
        routing: event.routing,
        dueMs: undefined,
        lacks: undefined,
      };
    case "JobUnrouted":
      return { status: "parked", lacks: event.lacks };
    case "JobProgressed":
      return { progress: event.progress };
    case "JobSpent":
      return { spent: sumOf(job.spent, event.spent) };
    case "JobStepCompleted":
    case "JobStepFailed":
      return { hostsLost: undefined };
    case "JobParked":
      return { status: "parked", waits: event.waits, hostsLost: undefined };
    case "JobWaiting":
      return { waits: event.waits };
    case "JobWaitEnded":
      return {
        status: job.status === "parked" && !job.lacks ? "queued" : job.status,
        waits: job.waits?.filter(({ name }) => name !== event.name),
      };
    case "JobReleased":
      return { status: "queued" };
    case "JobOrphaned":
      return {
        status: "queued",
        attempt: job.attempt + (event.keepsAttempt ? 0 : 1),
        hostsLost: (job.hostsLost ?? 0) + 1,
        failure: event.failure,
      };
    case "JobCleared":
      return { hostsLost: CLEARED };
    case "JobRetryScheduled":
      return {
        status: "queued",
        attempt: job.attempt + 1,
        failure: event.failure,
        dueMs: event.dueMs,
        hostsLost: undefined,
      };
    case "JobBlocked":
      return { status: "parked", waits: [], attempt: event.attempt, failure: event.failure, hostsLost: undefined };
    case "JobRequirementsRaised":
      return { status: "queued", requires: event.requires };
    case "JobSucceeded":
      return { status: "succeeded", waits: undefined, failure: undefined, hostsLost: undefined };
    case "JobFailed":
      return { status: "failed", waits: undefined, failure: event.failure };
    case "JobCancelled":
      return { status: "cancelled", waits: undefined, lacks: undefined };
    default:
      return {};
  }
}

const queued = (placement: Placement, epoch: number, retries: number, dueMs?: number): JobSummary => ({
  jobType: placement.jobType,
  queue: placement.queue,
  priority: placement.priority,
  concurrencyKey: placement.concurrencyKey,
  requires: placement.requires,
  parent: placement.parent,
  status: "queued",
  epoch,
  attempt: 1,
  retries,
  hostsLost: undefined,
  host: undefined,
  routing: undefined,
  lacks: undefined,
  progress: undefined,
  spent: undefined,
  dueMs,
  waits: undefined,
  failure: undefined,
});

export const placementOf = ({ jobType, queue, priority, concurrencyKey, requires, parent }: Placement): Placement => ({
  jobType,
  queue,
  priority,
  concurrencyKey,
  requires,
  parent,
});

export function evolveSummary(job: JobSummary | null, event: JobEvent): JobSummary | null {
  if (event.type === "JobEnqueued") return queued(event.placement, 0, 0, event.dueMs);
  if (event.type === "JobRetried") return queued(event.placement, event.epoch, event.retries);
  return job && { ...job, ...summaryChange(job, event) };
}

function bulkChange({ steps, failures, signals, signalIds, reads }: Job, event: JobEvent): Partial<Job> | undefined {
  switch (event.type) {
    case "JobStepCompleted": {
      const { name, result, after } = event;
      return { steps: [...steps, after === undefined ? { name, result } : { name, result, after }] };
    }
    case "JobStepFailed":
      return { failures: [...(failures ?? []), event.failure] };
    case "ReadsRecorded":
      return { reads: withReads(reads, event.reads) };
    case "JobSignalled":
      return {
        signals: [...signals, event.signal],
        signalIds: event.signal.id === undefined ? signalIds : [...(signalIds ?? []), event.signal.id],
      };
    case "JobWaitEnded": {
      const taken = signals.findIndex(({ name }) => name === event.signal);
      return {
        steps: [...steps, { name: event.name, result: event.outcome }],
        signals: taken < 0 ? signals : signals.toSpliced(taken, 1),
      };
    }
    case "JobSucceeded":
      return { result: event.result, leftChildren: event.leftChildren };
    default:
      return undefined;
  }
}

export function evolveJob(job: Job | null, event: JobEvent): Job | null {
  if (event.type === "JobEnqueued") {
    // Define every field up front, because on Node 20 a spread that adds a field is ten times slower.
    const later = { failures: undefined, signalIds: undefined, result: undefined, leftChildren: undefined };
    return Object.assign(
      queued(event.placement, 0, 0, event.dueMs),
      { input: event.input, steps: [], signals: [], reads: event.reads },
      later,
    );
  }
  if (event.type === "JobRetried") return job && { ...job, ...evolveSummary(job, event) };
  return job && { ...job, ...summaryChange(job, event), ...bulkChange(job, event) };
}
