import { AsyncResource } from "node:async_hooks";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import { job as jobKind, type Report } from "../../../domain/kernel/job/decider.ts";
import type { JobEvent, JobSummary, Placement } from "../../../domain/kernel/job/job.ts";
import { suspicionOf } from "../../../domain/kernel/job/suspicion.ts";
import { SYSTEM } from "../identities.ts";
import type { Kernel } from "../kernel.ts";
import { pause } from "../ports/clock.ts";
import type { Batch } from "../ports/event-log.ts";
import { RetryQueue } from "../retry-queue.ts";
import { Admission, type Capacity, type Ticket } from "./admission.ts";
import { Adoption } from "./adoption.ts";
import { Backlog, type BacklogListener, INSTANCE_PREFIX } from "./backlog.ts";
import { BacklogFollower } from "./backlog-follower.ts";
import { cancelChildren } from "./cancel-children.ts";
import type { JobContext } from "./context.ts";
import type { JobDefinition } from "./definition.ts";
import { failureOf } from "./failures.ts";
import { fits } from "./fit.ts";
import { Invocation } from "./invocation.ts";
import { Quarantine } from "./quarantine.ts";
import { Readiness } from "./readiness.ts";
import { Router } from "./router.ts";
import { Sharing } from "./sharing.ts";
import { WaitMonitor } from "./wait-monitor.ts";

export const STOP_GRACE_MS = 20_000;
const RETRY_DELAY_MS = 1_000;

/** The async context in which Heddle was loaded. Jobs run in it, and not in that of whichever request started them. */
const CLEAN_CONTEXT = new AsyncResource("heddle.job");

/** A job that this host is starting, running or reporting on. */
type Run = {
  invocation: Invocation | undefined;
  /** Set if the job must be considered again when this run ends, for example because it became ready meanwhile. */
  isWanted: boolean;
  ended: Promise<void> | undefined;
};

/** A host with the handlers of its job types. */
interface Worker extends Kernel {
  readonly jobTypes: ReadonlyMap<string, JobDefinition>;
}

/** Runs the backlog's jobs on this host. All of its state comes from following the log. */
export class Dispatcher {
  readonly #host: Kernel;
  readonly #runs = new Map<string, Run>();
  readonly #backlog = new Backlog((path, job, event) => this.#changed(path, job, event));
  readonly #stop = new AbortController();
  readonly #retryQueue: RetryQueue;
  readonly #quarantine: Quarantine;
  readonly #admission: Admission;
  readonly #readiness: Readiness;
  readonly #Context: typeof JobContext;
  readonly #waitMonitor: WaitMonitor;
  readonly #router: Router;
  readonly #cancelChildren: BacklogListener;
  readonly #sharing: Sharing | undefined;
  readonly #isBusy = () => this.#runs.size > 0;
  readonly #adoption: Adoption;
  readonly #follower: BacklogFollower;
  #phase: "catching up" | "admitting" | "stopping" = "catching up";

  constructor(host: Worker, capacity: Capacity, Context: typeof JobContext) {
    this.#Context = Context;
    this.#host = host;
    this.#retryQueue = new RetryQueue(host.clock, host.warn);
    this.#sharing = host.membership && new Sharing(host, host.membership);
    this.#quarantine = new Quarantine(host.clock, () => this.#admit());
    this.#admission = new Admission(capacity, host.jobTypes, (path) => this.#backlog.queue(path), this.#quarantine);
    this.#readiness = new Readiness(host, this.#backlog, this.#admission, this.#sharing, () => this.#admit());
    this.#waitMonitor = new WaitMonitor(
      host,
      this.#backlog,
      this.#retryQueue,
      this.#sharing,
      (path) => this.#runs.get(path)?.invocation,
    );
    this.#router = new Router(host, this.#backlog, this.#retryQueue);
    this.#cancelChildren = cancelChildren(host, this.#backlog, this.#retryQueue);
    this.#adoption = new Adoption(host, this.#backlog, (path) => this.#runs.has(path));
    this.#follower = new BacklogFollower(host, this.#backlog, this.#retryQueue, (batch) => this.#handleBatch(batch));
    host.membership?.changes$.subscribe(() => {
      if (this.#phase === "stopping") return;
      this.#readiness.hostsChanged();
      this.#admit();
    });
  }

  /** Starts a new job if a slot is free. Call it in the same tick as the enqueue, so that both share one append. */
  offerNew(path: string, placement: Placement, origin: Origin): void {
    if (placement.concurrencyKey === undefined && !this.#backlog.job(path)) this.#offer(path, placement, origin);
  }

  /**
   * Resumes a parked job if a slot is free. Call it in the same tick as a command that may wake the job, so that both
   * share one append.
   */
  offerParked(path: string): void {
    const job = this.#backlog.job(path);
    // Skip a job that no instance fits, because it may not be first in line for its concurrency key.
    if (job?.status === "parked" && !job.lacks) this.#offer(path, job, SYSTEM);
  }

  /** Resolves once the dispatcher has seen everything that this host has written so far. */
  caughtUp(): Promise<void> {
    return this.#follower.reached(this.#host.streams.lastSeen);
  }

  /** Starts no more jobs or steps. Running steps get `graceMs` to finish, and their jobs are then requeued. */
  async drain(graceMs: number): Promise<void> {
    this.#phase = "stopping";
    this.#stop.abort();
    this.#adoption.stop();
    this.#quarantine.stop();
    const runs = [...this.#runs.values()];
    for (const { invocation } of runs) invocation?.stop();
    const cancelGrace = this.#host.clock.after(graceMs, () => {
      for (const { invocation } of runs) invocation?.cutShort({ type: "Release" });
    });
    await Promise.all(runs.map(({ ended }) => ended));
    cancelGrace();
  }

  /** Call it once the host has drained. */
  async stop(): Promise<void> {
    await this.#follower.stop();
    this.#readiness.stop();
    this.#waitMonitor.stop();
  }

  #changed(path: string, job: JobSummary, event: JobEvent | undefined): void {
    this.#readiness.changed(path, job);
    this.#waitMonitor.changed(path, job, event);
    this.#adoption.changed(path, job, event);
    if (suspicionOf(job) === "none") this.#quarantine.release(path);
    this.#router.changed(path, job);
    if (event?.type === "JobStarted") this.#sharing?.settled(path);
    const invocation = this.#runs.get(path)?.invocation;
    if (invocation && job.epoch >= invocation.job.epoch && job.status !== "running") invocation.cutShort(undefined);
    this.#cancelChildren(path, job, event);
  }

  #handleBatch({ records, caughtUp }: Batch): void {
    this.#waitMonitor.written(records);
    if (records.some(({ stream }) => stream.startsWith(INSTANCE_PREFIX))) this.#router.instancesChanged();
    if (caughtUp && this.#phase === "catching up") {
      this.#phase = "admitting";
      this.#retryQueue.start();
      this.#adoption.start();
    }
    this.#admit();
  }

  #admit(): void {
    if (this.#phase !== "admitting") return;
    for (let ticket = this.#admission.next(); ticket; ticket = this.#admission.next()) {
      const run = this.#runs.get(ticket.path);
      if (run) {
        run.isWanted = true;
        this.#admission.release(ticket);
      } else this.#begin(ticket, SYSTEM);
    }
  }

  #offer(path: string, placement: Placement, origin: Origin): void {
    if (this.#phase !== "admitting" || this.#runs.has(path) || !fits(this.#host.instance, placement.requires)) return;
    const ticket = this.#admission.reserve(path, placement);
    if (ticket) this.#begin(ticket, origin);
  }

  #begin(ticket: Ticket, origin: Origin): void {
    this.#sharing?.starting(ticket.path);
    const run: Run = { invocation: undefined, isWanted: false, ended: undefined };
    this.#runs.set(ticket.path, run);
    this.#host.presence.heartbeatWhile(this.#isBusy);
    run.ended = CLEAN_CONTEXT.runInAsyncScope(() => this.#runAndReport(run, ticket, origin));
  }

  async #runAndReport(run: Run, ticket: Ticket, origin: Origin): Promise<void> {
    const { path } = ticket;
    try {
      const ending = await this.#invoke(run, ticket, origin);
      if (ending) await report(ending.invocation, ending.report);
    } catch (error) {
      if (!hasCode(error, "StaleLease")) {
        this.#host.warn(`A write to ${path} failed`, error);
        run.isWanted = true;
        await pause(this.#host.clock, RETRY_DELAY_MS, this.#stop.signal);
      }
    }
    this.#runs.delete(path);
    if (run.isWanted && this.#phase === "admitting") {
      this.#readiness.reconsider(path);
      this.#admit();
    }
  }

  /** Holds the slot for as long as the handler runs. */
  async #invoke(run: Run, ticket: Ticket, origin: Origin) {
    const { path, definition } = ticket;
    try {
      const { id: host, instance } = this.#host;
      const routing = definition.requires ? instance : { name: instance.name };
      const seen = this.#backlog.job(path);
      const start = { type: "Start", jobType: definition.name, host, routing, retries: seen?.retries } as const;
      const { events, head } = await this.#host.streams.execute(jobKind, path, start, origin);
      // If the clock was set back after the job became due, the start was ignored and no event will requeue the job.
      if (seen?.dueMs !== undefined && head.state?.status === seen.status && head.state.dueMs === seen.dueMs)
        run.isWanted = true;
      if (events.length === 0 || !head.state || !head.created) return undefined;
      if (seen?.status === "queued") this.#sharing?.took(path, seen);
      const invocation = new Invocation(
        this.#host,
        (running, input) => definition.handler(new this.#Context(this.#host, running), input),
        definition,
        path,
        head.state,
        head.created,
        head.revision,
      );
      run.invocation = invocation;
      const ending = this.#phase === "stopping" ? ({ type: "Release" } as const) : await invocation.run();
      return ending && { invocation, report: ending };
    } finally {
      if (!run.invocation) this.#sharing?.settled(path);
      run.invocation = undefined;
      this.#admission.release(ticket);
      this.#admit();
    }
  }
}

async function report(invocation: Invocation, ending: Report): Promise<void> {
  try {
    await invocation.report(ending);
  } catch (error) {
    if (!hasCode(error, "TooLarge")) throw error;
    await invocation.report({ type: "Fail", failure: failureOf(error), policy: undefined });
  }
}
