import { z } from "zod";
import { ReadSet, type Reads, readsOf } from "../../domain/access/reads.ts";
import { causeAt, type Envelope, type Origin } from "../../domain/envelope.ts";
import { HeddleError, hasCode, messageOf } from "../../domain/errors.ts";
import { job as jobKind, type Report } from "../../domain/job/decider.ts";
import type { Job, JobEvent } from "../../domain/job/job.ts";
import { isOwnWait, type Wait, type WaitOutcome } from "../../domain/job/wait.ts";
import type { Json } from "../../domain/json.ts";
import type { Host } from "../host.ts";
import type { Outcome } from "../streams/draft.ts";
import { Children } from "./children.ts";
import { JobContext } from "./context.ts";
import { type JobDefinition, parseInput } from "./definition.ts";
import { asJson, copyOf, FinalError, failureOf, isFinal } from "./failures.ts";
import { Reporter } from "./reporter.ts";

/** What an abandoned handler is left waiting on. Nothing is thrown, so no `catch` of the user's can swallow a park. */
const forever = (): Promise<never> => new Promise(() => {});

/** Runs a check whose failure no retry can mend. */
function final<Value>(check: () => Value): Value {
  try {
    return check();
  } catch (error) {
    throw new FinalError(messageOf(error));
  }
}

/** One run of a job's handler under one epoch, from the top until it returns, throws or parks. */
export class Invocation {
  readonly path: string;
  readonly job: Job;
  readonly origin: Origin;
  readonly definition: JobDefinition;
  readonly #host: Host;

  readonly #reads: ReadSet;
  /** As much of that as the log is known to have. */
  #recorded: Reads;
  readonly #names = new Set<string>();
  readonly #waits = new Map<string, Wait>();
  #stored: ReadonlyMap<string, Json | undefined> | undefined;
  #abort: AbortController | undefined;
  #reporter: Reporter | undefined;
  #children: Children | undefined;
  #workUnderWay = 0;
  /** How many stored steps the handler has yet to pass again. */
  #toRetrace: number;
  #hostIsStopping = false;
  /** Set once no new work may begin. The invocation ends with it when the work under way has finished. */
  #closing: Report | undefined;
  #end: (report: Report | undefined) => void = () => {};

  constructor(host: Host, definition: JobDefinition, path: string, job: Job, enqueued: Envelope, revision: number) {
    this.#host = host;
    this.definition = definition;
    this.path = path;
    this.job = job;
    this.#toRetrace = job.steps.filter(({ name }) => !isOwnWait(name)).length;
    this.#recorded = readsOf(path, job);
    this.#reads = new ReadSet(this.#recorded);
    const { actor, onBehalfOf, correlation } = enqueued;
    this.origin = { actor, onBehalfOf, cause: causeAt(path, revision), correlation, reads: this.#reads };
  }

  get signal(): AbortSignal {
    this.#abort ??= new AbortController();
    return this.#abort.signal;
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
    return this.#toRetrace > 0;
  }

  /** Resolves with what to report, or with nothing if the job is no longer this host's. */
  run(): Promise<Report | undefined> {
    return new Promise((resolve) => {
      const { timeoutMs } = this.definition;
      const cancelTimeout = this.#host.clock.after(timeoutMs, () => {
        this.cutShort(this.#failure(new HeddleError("JobFailed", `It was still running after ${timeoutMs} ms.`)));
      });
      this.#end = (report) => {
        cancelTimeout();
        resolve(report);
      };
      this.#handle().then(
        (result) => this.#close({ type: "Succeed", result, leftChildren: this.#children?.areUnheard || undefined }),
        (error) => this.#close(this.#hostIsStopping ? { type: "Release" } : this.#failure(error)),
      );
    });
  }

  /** Lets the handler reach its end or its next step, and then gives the job back. */
  stop(): void {
    this.#hostIsStopping = true;
    this.#raiseSignal();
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

  useName(name: string): void {
    if (this.#names.has(name)) throw new FinalError(`The name "${name}" is used twice in one job. Each needs its own.`);
    this.#names.add(name);
  }

  async step<Result>(name: string, work: () => Result | Promise<Result>): Promise<Result> {
    this.useName(name);
    if (this.#storedResults().has(name)) return this.#retrace(name);
    this.#toRetrace = 0;
    try {
      return await this.keepRunning(async () => {
        const returned = await work();
        const result = final(() => asJson(returned, `The result of step "${name}"`));
        await this.report({ type: "CompleteStep", name, result }).catch((error) => this.#unrecorded(error));
        return copyOf<Result>(result);
      });
    } catch (error) {
      this.#names.delete(name); // The handler may try the step again.
      throw error;
    }
  }

  /** A step whose result lies elsewhere. `look` gives that, or the wait after which to look again. */
  async stepWhenReady<Result>(name: string, look: () => Promise<{ result: Result } | { wait: Wait }>): Promise<Result> {
    if (this.#storedResults().has(name)) return this.step(name, forever);
    const found = await this.keepRunning(look);
    return "wait" in found ? this.park(found.wait) : this.step(name, () => found.result);
  }

  async wait(wait: Wait): Promise<WaitOutcome> {
    this.useName(wait.name);
    return this.#storedResults().has(wait.name) ? this.#retrace(wait.name) : this.park(wait);
  }

  /** The job parks as soon as no work is under way. */
  park(wait: Wait): Promise<never> {
    this.#waits.set(wait.name, wait);
    this.#whenIdle();
    return forever();
  }

  /** Does work that a park must wait for. */
  async keepRunning<Value>(work: () => Promise<Value>): Promise<Value> {
    if (this.#hostIsStopping) this.#close({ type: "Release" });
    if (this.#closing) return forever();
    this.#workUnderWay++;
    try {
      return await work();
    } finally {
      this.#workUnderWay--;
      this.#whenIdle();
    }
  }

  /** Like `keepRunning`, for a write that is under way already. */
  alongside(written: Promise<unknown>): void {
    this.#workUnderWay++;
    written.finally(() => {
      this.#workUnderWay--;
      this.#whenIdle();
    });
  }

  async #handle(): Promise<Json | undefined> {
    const { handler, resultSchema } = this.definition;
    const input = final(() => parseInput(this.definition, copyOf(this.job.input)));
    const returned = await handler(new JobContext(this.#host, this), input);
    const checked = resultSchema?.safeParse(returned);
    if (checked?.error) throw new FinalError(`The result does not fit its schema.\n${z.prettifyError(checked.error)}`);
    return final(() => asJson(checked ? checked.data : returned, "A job's result"));
  }

  #retrace<Result>(name: string): Result {
    this.#toRetrace--;
    return copyOf(this.#storedResults().get(name));
  }

  #storedResults(): ReadonlyMap<string, Json | undefined> {
    this.#stored ??= new Map(this.job.steps.map(({ name, result }) => [name, result]));
    return this.#stored;
  }

  /** The handler must not go on from a step whose result the log may not have. */
  #unrecorded(error: unknown): Promise<never> {
    if (hasCode(error, "TooLarge")) throw new FinalError(messageOf(error));
    this.cutShort(hasCode(error, "StaleLease") ? undefined : this.#failure(error));
    return forever();
  }

  #failure(error: unknown): Report {
    const policy = isFinal(error) ? undefined : this.definition.retryPolicy;
    return { type: "Fail", failure: failureOf(error), policy };
  }

  #close(report: Report): void {
    this.#reporter?.flush();
    // Only a job that has reported, or has run before, can have a log. If the host dies now, the next run reopens it.
    if (report.type === "Succeed" && !this.#closing && (this.#reporter || this.job.epoch > 1)) this.reporter.seal();
    this.#closing ??= report;
    this.#whenIdle();
  }

  #whenIdle(): void {
    if (this.#workUnderWay > 0) return;
    if (this.#closing) this.#end(this.#closing);
    else if (this.#waits.size > 0) {
      // The handler may have more to begin once its pending promises have settled.
      this.#host.clock.after(0, () => {
        if (this.#workUnderWay === 0) this.#close({ type: "Park", waits: [...this.#waits.values()] });
      });
    }
  }

  #raiseSignal(): void {
    this.#abort ??= new AbortController();
    this.#abort.abort();
  }
}
