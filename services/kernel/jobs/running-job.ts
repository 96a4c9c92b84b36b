import type { Origin } from "../../../domain/kernel/envelope.ts";
import type { Report } from "../../../domain/kernel/job/decider.ts";
import type { Job, JobEvent } from "../../../domain/kernel/job/job.ts";
import type { Outcome } from "../streams/draft.ts";

/** The view of an invocation that its parts, such as its steps, waits and log, depend on. */
export interface RunningJob {
  readonly path: string;
  /** The job's state when this run began. */
  readonly job: Job;
  readonly origin: Origin;
  readonly isRetracing: boolean;
  readonly isClosing: boolean;
  readonly isOver: boolean;
  holdsBack(): boolean;
  fail(error: unknown): void;
  report(report: Report): Promise<Outcome<Job, JobEvent>>;
  record(report: Report): Promise<Outcome<Job, JobEvent>>;
  recordReads(): Promise<void>;
  keepRunning<Value>(work: () => Promise<Value>): Promise<Value>;
  alongside(written: Promise<unknown>): void;
  lookAhead(): void;
}
