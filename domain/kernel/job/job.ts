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
  /** A queue of the job's partition. */
  queue: string;
  /** Higher goes first within a tier and partition. Absent means 0. */
  priority?: number | undefined;
  /** Jobs of a partition that share a key run one after another, each to its end. */
  concurrencyKey?: string | undefined;
  requires?: Requirements | undefined;
  /** The job that spawned it. */
  parent?: string | undefined;
}>;

/** How much of its work a job has done, as it reports with `job.progress`. */
export type Progress = Readonly<{ done: number; total?: number | undefined; message?: string | undefined }>;

/** A job without its bulk: enough to list it and to dispatch it. */
export type JobSummary = Placement &
  Readonly<{
    status: JobStatus;
    /** Rises with every start. Only its holder may write. */
    epoch: number;
    /** Counts from 1, and rises with each failure. Parking and resuming stay in the same attempt. */
    attempt: number;
    /** How often a person has asked for it to be run again. */
    retries: number;
    /** How many hosts in a row were lost while they ran it, with no progress in between. */
    hostsLost?: number | undefined;
    /** The incarnation of the host that started it last. */
    host?: string | undefined;
    routing?: Routing | undefined;
    /** It is parked because no instance has these. One that does starts it like a queued job. */
    lacks?: readonly string[] | undefined;
    progress?: Progress | undefined;
    /** Over all attempts since the last retry. */
    spent?: Spending | undefined;
    /** A queued job does not start before this. */
    dueMs?: number | undefined;
    /** Those that have not ended. */
    waits?: readonly Wait[] | undefined;
    /** The latest. */
    failure?: Failure | undefined;
    /** The caller cannot read all that it has read, and is shown only its type, queue and status. */
    isWithheld?: true;
  }>;

export type Step = Readonly<{
  name: string;
  result?: Json | undefined;
  /** For a result that was fetched after a wait: how many steps come before it on a resume. */
  after?: number | undefined;
}>;

/** The full state of a job, including its status, input, steps and result. */
export type Job = JobSummary &
  Readonly<{
    input: Json | undefined;
    steps: readonly Step[];
    /** Those that are final. */
    failures?: readonly StepFailure[] | undefined;
    /** Sent, and not yet taken by a wait. */
    signals: readonly Signal[];
    /** Of all that were sent with one, taken or not. */
    signalIds?: readonly string[] | undefined;
    result?: Json | undefined;
    /** It succeeded without learning how all its children ended. */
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
  /** It has begun these while its steps keep it running. */
  | { type: "JobWaiting"; waits: readonly Wait[] }
  | { type: "JobSignalled"; signal: Signal }
  /** `signal` names the one that it took. */
  | { type: "JobWaitEnded"; name: string; outcome: WaitOutcome; signal?: string }
  /** Its host stopped in good order. */
  | { type: "JobReleased" }
  /** Its host died or fell silent. It keeps its attempt if another job may have been the cause. */
  | { type: "JobOrphaned"; failure: Failure; keepsAttempt?: true | undefined }
  /** Another job has turned out to kill its hosts. */
  | { type: "JobCleared" }
  | { type: "JobRetryScheduled"; failure: Failure; dueMs: number }
  /** It is parked, and triage will say on what. */
  | { type: "JobBlocked"; failure: Failure & { blocker: Blocker }; epoch: number; attempt: number }
  | { type: "JobRequirementsRaised"; requires: Requirements }
  | { type: "JobSucceeded"; result: Json | undefined; leftChildren?: true | undefined }
  | { type: "JobFailed"; failure: Failure }
  | { type: "JobCancelled" }
  /** Complete in itself, since a dispatcher has forgotten a job that ended. */
  | { type: "JobRetried"; placement: Placement; epoch: number; retries: number };

/** Sorts by time, which keeps the indexes of the log and the read models compact. */
export const jobIdAt = (nowMs: number, uuid: string): string =>
  `${Math.floor(nowMs).toString(36).padStart(9, "0")}-${uuid.slice(19)}`;

/** Returns the path of a job's node, `PARTITION/_Job/ID`. */
export const jobPath = (partition: string, id: string): string => `${partition}/_Job/${id}`;

/** Whether a job has succeeded, failed or been cancelled. */
export const hasEnded = ({ status }: JobSummary): boolean =>
  status === "succeeded" || status === "failed" || status === "cancelled";

/** One of these holds once the job has ended. */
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
    // Every field is there from the start: on Node 20, a spread that adds one costs ten times as much.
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
