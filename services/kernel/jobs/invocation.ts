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

/** A service manager stops a host's parsers along with it. */
const isCausedByStop = (error: unknown): boolean => hasCode(error, "Closed") || hasCode(error, "Unavailable");

function finalFailure(error: unknown, name: string): Report {
  const { message, code } = failureOf(error);
  const why = `The job went on after "${name}" had failed, so that failure is final and a retry gets it again.`;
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
  /** As much of that as the log is known to have. */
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
  /** Set once no new work may begin. The invocation ends with it when the work under way has finished. */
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

  /** True while a resumed handler goes over ground that it has covered before, and has reported on then. */
  get isRetracing(): boolean {
    return this.calls.journal.isRetracing;
  }

  get isClosing(): boolean {
    return this.#closing !== undefined;
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  /** Resolves with what to report, or with nothing if the job is no longer this host's. */
  run(): Promise<Report | undefined> {
    return new Promise((resolve) => {
      const { timeoutMs } = this.definition;
      const cancelTimeout = this.#host.clock.after(timeoutMs, () => {
        this.cutShort(this.#failure(new HeddleError("JobFailed", `It was still running after ${timeoutMs} ms.`)));
      });
      this.#end = (report) => {
        this.#isOver = true;
        cancelTimeout();
        resolve(report);
      };
      this.#handle().then(
        (result) => this.#conclude({ type: "Succeed", result, leftChildren: this.#children?.areUnheard || undefined }),
        (error) => this.fail(this.#calls?.failures.departure() ?? error),
      );
    });
  }

  /** Lets running steps finish, and the handler reach its end, a park or its next step. Then gives the job back. */
  stop(): void {
    this.#hostIsStopping = true;
  }

  /** Tells whether a new step is left to the next host. */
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
    else this.#close(this.#hostIsStopping && isCausedByStop(error) ? { type: "Release" } : this.#failure(error));
  }

  /** Ends at once, without waiting for work under way. */
  cutShort(report: Report | undefined): void {
    this.#closing ??= { type: "Release" };
    this.#end(report);
    this.#raiseSignal();
  }

  /** What the job has read goes into the same append, so no result is ever stored without its record. */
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

  /** Resolves once the log has all that the job has read. Text for another stream must wait for that. */
  async recordReads(): Promise<void> {
    if (this.#reads.beyond(this.#recorded).length > 0) await this.report({ type: "Read" });
  }

  /** Like `report`, for what the handler must not go on from unless the log has it. If that fails, the run ends. */
  record(report: Report): Promise<Outcome<Job, JobEvent>> {
    if (this.#isOver) return forever();
    return this.report(report).catch((error) => {
      if (report.type === "CompleteStep" && hasCode(error, "TooLarge")) throw new FinalError(messageOf(error));
      this.cutShort(hasCode(error, "StaleLease") ? undefined : this.#failure(error));
      return forever();
    });
  }

  /** Does work that a park must wait for. */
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
      afterReactions(() => this.#endUnfinished());
    else if (this.#closing) {
      if (this.#workUnderWay === 0) this.#end(this.#closing);
    } else if (!this.#isLookingAhead && (this.#hasHeldBack || this.#calls?.waits.size)) {
      this.#isLookingAhead = true;
      // The handler may have more to begin once its pending promises have settled.
      this.#host.clock.after(0, () => {
        this.#isLookingAhead = false;
        if (!this.#closing) this.#rest();
      });
    }
  }

  /** By now the last step to end has had its failure noted, if it failed. */
  #endUnfinished(): void {
    if (this.#workUnderWay > 0 || this.#isOver) return;
    if (this.#closing?.type === "Fail") this.#calls?.finalizeBesideFinal(this.#thrown);
    else this.#calls?.finalize();
    if (this.#workUnderWay === 0) this.#end(this.#closing);
  }

  #rest(): void {
    const { calls } = this;
    if (calls.waits.hasUnrecorded && (calls.hasRunningSteps || this.#hasHeldBack)) calls.waits.record();
    if (this.#workUnderWay > 0 || !(this.#hasHeldBack || calls.waits.size > 0)) return;
    calls.finalize();
    this.#conclude({ type: "Park", waits: calls.waits.all });
  }

  async #handle(): Promise<Json | undefined> {
    const { resultSchema } = this.definition;
    const input = final(() => parseInput(this.definition, copyOf(this.job.input)));
    const returned = await this.#handler(this, input);
    const departure = this.#calls?.failures.departure();
    if (departure) throw departure;
    const checked = resultSchema?.safeParse(returned);
    if (checked?.error) throw new FinalError(`The result does not fit its schema.\n${z.prettifyError(checked.error)}`);
    return final(() => asJson(checked ? checked.data : returned, "A job's result"));
  }

  #failure(error: unknown): Report {
    const policy = isFinal(error) ? undefined : this.definition.retryPolicy;
    return { type: "Fail", failure: failureOf(error), policy };
  }

  /** A job neither parks nor ends for good while a stop keeps one of its steps from running. */
  #conclude(report: Report): void {
    // A failure that the handler has caught on its way to its result belongs in the history too.
    if (report.type === "Succeed" && !this.#closing) this.#calls?.finalize();
    this.#close(this.#hasHeldBack ? { type: "Release" } : report);
  }

  #close(report: Report): void {
    this.#reporter?.flush();
    // Only a job that has reported, or has run before, can have a log. If the host dies now, the next run reopens it.
    if (report.type === "Succeed" && !this.#closing && (this.#reporter || this.job.epoch > 1)) this.reporter.seal();
    this.#closing ??= report;
    this.lookAhead();
  }

  #raiseSignal(): void {
    this.#abort ??= new AbortController();
    this.#abort.abort();
  }
}
