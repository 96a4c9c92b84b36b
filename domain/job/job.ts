import type { Json } from "../json.ts";
import type { Signal, Wait, WaitOutcome } from "./wait.ts";

export type JobStatus = "queued" | "running" | "parked" | "succeeded" | "failed" | "cancelled";

/** What decides where and when a job runs. It is fixed at enqueue. */
export type Placement = Readonly<{
  jobType: string;
  /** A queue of the job's partition. */
  queue: string;
  /** Higher goes first within a tier and partition. Absent means 0. */
  priority?: number | undefined;
  /** Jobs of a partition that share a key run one after another, each to its end. */
  concurrencyKey?: string | undefined;
  /** The job that spawned it. */
  parent?: string | undefined;
}>;

export type Failure = Readonly<{ message: string; code?: string | undefined }>;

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
    /** The incarnation of the host that started it last. */
    host?: string | undefined;
    /** A queued job does not start before this. */
    dueMs?: number | undefined;
    /** Those that have not ended. */
    waits?: readonly Wait[] | undefined;
    /** The latest. */
    failure?: Failure | undefined;
  }>;

export type Step = Readonly<{ name: string; result?: Json | undefined }>;

export type Job = JobSummary &
  Readonly<{
    input: Json | undefined;
    steps: readonly Step[];
    /** Sent, and not yet taken by a wait. */
    signals: readonly Signal[];
    result?: Json | undefined;
  }>;

export type JobEvent =
  | { type: "JobEnqueued"; placement: Placement; input: Json | undefined; dueMs?: number | undefined }
  | { type: "JobStarted"; epoch: number; host: string }
  | { type: "JobStepCompleted"; name: string; result: Json | undefined }
  | { type: "JobParked"; waits: readonly Wait[] }
  | { type: "JobSignalled"; signal: Signal }
  /** `signal` names the one that it took. */
  | { type: "JobWaitEnded"; name: string; outcome: WaitOutcome; signal?: string }
  /** Its host stopped in good order. */
  | { type: "JobReleased" }
  /** Its host died or fell silent. */
  | { type: "JobOrphaned"; failure: Failure }
  | { type: "JobRetryScheduled"; failure: Failure; dueMs: number }
  | { type: "JobSucceeded"; result: Json | undefined }
  | { type: "JobFailed"; failure: Failure }
  | { type: "JobCancelled" }
  /** Complete in itself, since a dispatcher has forgotten a job that ended. */
  | { type: "JobRetried"; placement: Placement; epoch: number; retries: number };

export const jobPath = (partition: string, id: string): string => `${partition}/_Job/${id}`;

export const hasEnded = ({ status }: JobSummary): boolean =>
  status === "succeeded" || status === "failed" || status === "cancelled";

function summaryChange(job: JobSummary, event: JobEvent): Partial<JobSummary> {
  switch (event.type) {
    case "JobStarted":
      return { status: "running", epoch: event.epoch, host: event.host, dueMs: undefined };
    case "JobParked":
      return { status: "parked", waits: event.waits };
    case "JobWaitEnded":
      return {
        status: job.status === "parked" ? "queued" : job.status,
        waits: job.waits?.filter(({ name }) => name !== event.name),
      };
    case "JobReleased":
      return { status: "queued" };
    case "JobOrphaned":
      return { status: "queued", attempt: job.attempt + 1, failure: event.failure };
    case "JobRetryScheduled":
      return { status: "queued", attempt: job.attempt + 1, failure: event.failure, dueMs: event.dueMs };
    case "JobSucceeded":
      return { status: "succeeded", waits: undefined, failure: undefined };
    case "JobFailed":
      return { status: "failed", waits: undefined, failure: event.failure };
    case "JobCancelled":
      return { status: "cancelled", waits: undefined };
    default:
      return {};
  }
}

const queued = (placement: Placement, epoch: number, retries: number, dueMs?: number): JobSummary => ({
  jobType: placement.jobType,
  queue: placement.queue,
  priority: placement.priority,
  concurrencyKey: placement.concurrencyKey,
  parent: placement.parent,
  status: "queued",
  epoch,
  attempt: 1,
  retries,
  host: undefined,
  dueMs,
  waits: undefined,
  failure: undefined,
});

export const placementOf = ({ jobType, queue, priority, concurrencyKey, parent }: Placement): Placement => ({
  jobType,
  queue,
  priority,
  concurrencyKey,
  parent,
});

export function evolveSummary(job: JobSummary | null, event: JobEvent): JobSummary | null {
  if (event.type === "JobEnqueued") return queued(event.placement, 0, 0, event.dueMs);
  if (event.type === "JobRetried") return queued(event.placement, event.epoch, event.retries);
  return job && { ...job, ...summaryChange(job, event) };
}

function bulkChange({ steps, signals }: Job, event: JobEvent): Partial<Job> | undefined {
  switch (event.type) {
    case "JobStepCompleted":
      return { steps: [...steps, { name: event.name, result: event.result }] };
    case "JobSignalled":
      return { signals: [...signals, event.signal] };
    case "JobWaitEnded": {
      const taken = signals.findIndex(({ name }) => name === event.signal);
      return {
        steps: [...steps, { name: event.name, result: event.outcome }],
        signals: taken < 0 ? signals : signals.toSpliced(taken, 1),
      };
    }
    case "JobSucceeded":
      return { result: event.result };
    default:
      return undefined;
  }
}

export function evolveJob(job: Job | null, event: JobEvent): Job | null {
  if (event.type === "JobEnqueued") {
    return Object.assign(queued(event.placement, 0, 0, event.dueMs), { input: event.input, steps: [], signals: [] });
  }
  if (event.type === "JobRetried") return job && { ...job, ...evolveSummary(job, event) };
  return job && { ...job, ...summaryChange(job, event), ...bulkChange(job, event) };
}
