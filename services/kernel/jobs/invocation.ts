import { z } from "zod";
import { ReadSet, type Reads, readsOf } from "../../../domain/kernel/access/reads.ts";
import { causeAt, type Envelope, type Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError, hasCode, messageOf } from "../../../domain/kernel/errors.ts";
import { job as jobKind, type Report } from "../../../domain/kernel/job/decider.ts";
import type { Job, JobEvent } from "../../../domain/kernel/job/job.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import type { Kernel } from "../kernel.ts";
import type { Outcome } from "../streams/draft.ts";
import { Calls } from "./calls.ts";
import { Children } from "./children.ts";
import { asJson, copyOf, FinalError, failureOf, final, forever, isFinal } from "./failures.ts";
import { type JobType, parseInput } from "./job-type.ts";
import { Reporter } from "./reporter.ts";
import type { RunningJob } from "./running-job.ts";
import { afterReactions } from "./sequencer.ts";

/** Whether a shutdown may have caused the error. A service manager stops a host's parser processes along with it. */
const isCausedByStop = (error: unknown): boolean => hasCode(error, "Closed") || hasCode(error, "Unavailable");

function finalFailure(error: unknown, name: string): Report {
  const { message, code } = failureOf(error);
  const why = `The job continued after "${name}" failed, so that failure is final and a retry replays it.`;
  return { type: "Fail", failure: { message: `${message}\n${why}`, code }, policy: undefined };
}

type Handler = (invocation: Invocation, input: never) => unknown;

/** One run of a job's handler under one epoch, from the top until it returns, throws or parks. */
export class Invocation implements RunningJob {
  readonly path: string;
  readonly job: Job;
  readonly origin: Origin;
  readonly definition: JobType;
  readonly #host: Kernel;
  readonly #handler: Handler;

  readonly #reads: ReadSet;
  /** The part of `#reads` that is known to be in the log. */
  #recorded: Reads;
  #calls: Calls | undefined;
  #abort: AbortController | undefined;
  #reporter: Reporter | undefined;
  #children: Children | undefined;
  #workUnderWay = 0;
  #hostIsStopping = false;
  #hasHeldBack = false;
  #isLookingAhead = false;
  #isOver = false;
  #thrown: unknown;
  /** This is set once no new work may begin. The run ends with this report when the work in progress has finished. */
  #closing: Report | undefined;
  #end: (report: Report | undefined) => void = () => {};

  constructor(
    host: Kernel,
    handler: Handler,
    definition: JobType,
    path: string,
    job: Job,
    enqueued: Envelope,
    revision: number,
  ) {
    this.#handler = handler;
    this.#host = host;
    this.definition = definition;
    this.path = path;
    this.job = job;
    this.#recorded = readsOf(path, job);
    this.#reads = new ReadSet(this.#recorded, host.access.places.mayQuote(job) ? enqueued.at : undefined);
    const { actor, onBehalfOf, correlation } = enqueued;
    this.origin = { actor, onBehalfOf, cause: causeAt(path, revision), correlation, reads: this.#reads };
  }

  get signal(): AbortSignal {
    this.#abort ??= new AbortController();
    return this.#abort.signal;
  }

  get calls(): Calls {
    this.#calls ??= new Calls(this);
    return this.#calls;
  }

  get reporter(): Reporter {
    this.#reporter ??= new Reporter(this.#host, this);
    return this.#reporter;
  }

  get children(): Children {
    this.#children ??= new Children(this.#host, this);
    return this.#children;
  }

  /** True while a resumed handler replays recorded calls. An earlier run already wrote their logs and progress. */
  get isRetracing(): boolean {
    return this.calls.journal.isRetracing;
  }

  get isClosing(): boolean {
    return this.#closing !== undefined;
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  /** Runs the handler. Resolves with the report that ends the run, or undefined if this host has lost the lease. */
  run(): Promise<Report | undefined> {
    return new Promise((resolve) => {
      const { timeoutMs } = this.definition;
      const cancelTimeout = this.#host.clock.after(timeoutMs, () => {
        this.cutShort(
          this.#failureReport(new HeddleError("JobFailed", `The job was still running after ${timeoutMs} ms.`)),
        );
      });
      this.#end = (report) => {
        this.#isOver = true;
        cancelTimeout();
        resolve(report);
      };
      this.#runHandler().then(
        (result) => this.#conclude({ type: "Succeed", result, leftChildren: this.#children?.areUnheard || undefined }),
        (error) => this.fail(this.#calls?.failures.departure() ?? error),
      );
    });
  }

  /**
   * Begins a graceful stop. Running steps finish, and the handler runs until it ends, parks or reaches a new step. In
   * the last case the job is released.
   */
  stop(): void {
    this.#hostIsStopping = true;
  }

  /** Returns true if the host is stopping, in which case a new step must be left to the next host. */
  holdsBack(): boolean {
    if (!this.#hostIsStopping) return false;
    this.#hasHeldBack = true;
    this.lookAhead();
    return true;
  }

  /** Ends the attempt once the work under way has finished, whatever the handler does meanwhile. */
  fail(error: unknown): void {
    if (this.#closing) return;
    const seen = this.#calls?.failures.behind(error);
    this.#thrown = error;
    if (seen?.isFinal) this.#conclude(finalFailure(error, seen.name));
    else this.#close(this.#hostIsStopping && isCausedByStop(error) ? { type: "Release" } : this.#failureReport(error));
  }

  /** Ends at once, without waiting for work under way. */
  cutShort(report: Report | undefined): void {
    this.#closing ??= { type: "Release" };
    this.#end(report);
    this.#abortHandler();
  }

  /** Writes a report. The job's new reads go in the same append, so no result is stored without its read record. */
  report(report: Report): Promise<Outcome<Job, JobEvent>> {
    const reads = this.#reads.beyond(this.#recorded);
    const command = { epoch: this.job.epoch, reads, ...report };
    const reported = this.#host.streams.execute(jobKind, this.path, command, this.origin);
    if (reads.length === 0) return reported;
    return reported.then((outcome) => {
      this.#recorded = outcome.head.state?.reads ?? this.#recorded;
      return outcome;
    });
  }

  /** Resolves once all the job's reads are recorded. Text must not be written to another stream before that. */
  async recordReads(): Promise<void> {
    if (this.#reads.beyond(this.#recorded).length > 0) await this.report({ type: "Read" });
  }

  /** Writes a report that must be durable before the handler continues. If the write fails, the run ends. */
  record(report: Report): Promise<Outcome<Job, JobEvent>> {
    if (this.#isOver) return forever();
    return this.report(report).catch((error) => {
      if (report.type === "CompleteStep" && hasCode(error, "TooLarge")) throw new FinalError(messageOf(error));
      this.cutShort(hasCode(error, "StaleLease") ? undefined : this.#failureReport(error));
      return forever();
    });
  }

  /** Runs work that must finish before the job can park. */
  async keepRunning<Value>(work: () => Promise<Value>): Promise<Value> {
    this.#workUnderWay++;
    try {
      return await work();
    } finally {
      this.#workUnderWay--;
      this.lookAhead();
    }
  }

  /** Like `keepRunning`, for a write that is under way already. */
  alongside(written: Promise<unknown>): void {
    void this.keepRunning(() => written);
  }

  /** Ends the run, or parks the job, if nothing else is left for it to do here. */
  lookAhead(): void {
    if (this.#closing && (this.#closing.type === "Fail" || this.#hasHeldBack))
      afterReactions(() => this.#endAfterFailureOrStop());
    else if (this.#closing) {
      if (this.#workUnderWay === 0) this.#end(this.#closing);
    } else if (!this.#isLookingAhead && (this.#hasHeldBack || this.#calls?.waits.size)) {
      this.#isLookingAhead = true;
      // The handler may have more to begin once its pending promises have settled.
      this.#host.clock.after(0, () => {
        this.#isLookingAhead = false;
        if (!this.#closing) this.#parkIfIdle();
      });
    }
  }

  /** Ends a run that failed or was stopped. By now, any failure of the last step to end has been noted. */
  #endAfterFailureOrStop(): void {
    if (this.#workUnderWay > 0 || this.#isOver) return;
    if (this.#closing?.type === "Fail") this.#calls?.finalizeBesideFinal(this.#thrown);
    else this.#calls?.finalize();
    if (this.#workUnderWay === 0) this.#end(this.#closing);
  }

  #parkIfIdle(): void {
    const { calls } = this;
    if (calls.waits.hasUnrecorded && (calls.hasRunningSteps || this.#hasHeldBack)) calls.waits.record();
    if (this.#workUnderWay > 0 || !(this.#hasHeldBack || calls.waits.size > 0)) return;
    calls.finalize();
    this.#conclude({ type: "Park", waits: calls.waits.all });
  }

  async #runHandler(): Promise<Json | undefined> {
    const { resultSchema } = this.definition;
    const input = final(() => parseInput(this.definition, copyOf(this.job.input)));
    const returned = await this.#handler(this, input);
    const departure = this.#calls?.failures.departure();
    if (departure) throw departure;
    const checked = resultSchema?.safeParse(returned);
    if (checked?.error) throw new FinalError(`The result does not fit its schema.\n${z.prettifyError(checked.error)}`);
    return final(() => asJson(checked ? checked.data : returned, "A job's result"));
  }

  #failureReport(error: unknown): Report {
    const policy = isFinal(error) ? undefined : this.definition.retryPolicy;
    return { type: "Fail", failure: failureOf(error), policy };
  }

  /** Closes the run with this report. If a host shutdown has held back a step, the job is released instead. */
  #conclude(report: Report): void {
    // A failure that the handler caught before it returned must be recorded too.
    if (report.type === "Succeed" && !this.#closing) this.#calls?.finalize();
    this.#close(this.#hasHeldBack ? { type: "Release" } : report);
  }

  #close(report: Report): void {
    this.#reporter?.flush();
    // Only a job that has used its reporter, or has run before, can have a log to seal. If the host dies after the
    // seal, the next run reopens the log.
    if (report.type === "Succeed" && !this.#closing && (this.#reporter || this.job.epoch > 1)) this.reporter.seal();
    this.#closing ??= report;
    this.lookAhead();
  }

  #abortHandler(): void {
    this.#abort ??= new AbortController();
    this.#abort.abort();
  }
}
