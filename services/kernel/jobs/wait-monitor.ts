import type { Origin } from "../../../domain/kernel/envelope.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { hasEnded, type JobEvent, type JobSummary } from "../../../domain/kernel/job/job.ts";
import type { Condition, Wait, WaitOutcome } from "../../../domain/kernel/job/wait.ts";
import { ACCESS_PREFIX } from "../access/rules-follower.ts";
import { SYSTEM } from "../identities.ts";
import type { Kernel } from "../kernel.ts";
import { at, type Cancel } from "../ports/clock.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import type { RetryQueue } from "../retry-queue.ts";
import { streamOf } from "../streams/records.ts";
import type { Backlog } from "./backlog.ts";
import type { Invocation } from "./invocation.ts";
import { NodeWatch } from "./node-watch.ts";
import type { Sharing } from "./sharing.ts";

type Watch = Readonly<{ streams: readonly string[]; cancelTimer: Cancel | undefined }>;
type Held = Readonly<{ value?: number; cause?: string; atMs?: number }>;
type Ending = Readonly<{ outcome: WaitOutcome; cause?: string | undefined; atMs: number }>;

const earliestFirst = (a: Ending, b: Ending): number => a.atMs - b.atMs;

/**
 * Ends waits on nodes, permissions, children and deadlines, for parked jobs and for jobs that run on this host. The
 * job's decider handles signals.
 */
export class WaitMonitor {
  readonly #host: Kernel;
  readonly #backlog: Backlog;
  readonly #retryQueue: RetryQueue;
  readonly #sharing: Sharing | undefined;
  readonly #runningHere: (path: string) => Invocation | undefined;
  /** For each waiting job, the watches that track how far its nodes have been checked. */
  readonly #nodeWatches = new Map<string, Map<string, NodeWatch>>();
  readonly #watches = new Map<string, Watch>();
  /** For each stream, the parked jobs that wait on its node. */
  readonly #watchers = new Map<string, Set<string>>();
  /**
   * The last access change. The access rules follow the log separately, so a check first waits for them to reach it.
   */
  #lastAccessChange: readonly StoredRecord[] = [];

  constructor(
    host: Kernel,
    backlog: Backlog,
    retryQueue: RetryQueue,
    sharing: Sharing | undefined,
    runningHere: (path: string) => Invocation | undefined,
  ) {
    this.#runningHere = runningHere;
    this.#host = host;
    this.#backlog = backlog;
    this.#retryQueue = retryQueue;
    this.#sharing = sharing;
  }

  changed(path: string, job: JobSummary, event: JobEvent | undefined): void {
    this.#unwatch(path);
    if (!job.waits?.length) this.#nodeWatches.delete(path);
    else if (this.#isWaiting(path, job)) {
      if (event?.type === "JobSignalled") this.#runningHere(path)?.calls.waits.signalled(event.signal.name);
      const { streams } = this.#watch(path, job.waits);
      // A condition may have been met before the job parked. A job from a snapshot needs no check, because a snapshot
      // is saved only after the pending checks are done.
      if (event && (streams.length > 0 || this.#hasMetChildWait(path))) this.#scheduleCheck(path);
    }
    if (job.parent !== undefined && hasEnded(job) && this.#hasMetChildWait(job.parent)) this.#scheduleCheck(job.parent);
  }

  written(records: readonly StoredRecord[]): void {
    const change = records.findLast(({ stream }) => stream.startsWith(ACCESS_PREFIX));
    if (change) this.#lastAccessChange = [change];
    if (this.#watchers.size === 0) return;
    for (const { stream } of records) for (const path of this.#watchers.get(stream) ?? []) this.#scheduleCheck(path);
    if (change) for (const path of this.#watchers.get(ACCESS_PREFIX) ?? []) this.#scheduleCheck(path);
  }

  stop(): void {
    for (const path of this.#watches.keys()) this.#unwatch(path);
  }

  #isWaiting(path: string, { status, epoch }: JobSummary): boolean {
    return status === "parked" || (status === "running" && this.#runningHere(path)?.job.epoch === epoch);
  }

  #watch(path: string, waits: readonly Wait[]): Watch {
    const streams = waits.flatMap(({ any }) =>
      any.flatMap((condition) => {
        if ("holds" in condition) return [ACCESS_PREFIX];
        return "node" in condition ? [streamOf(this.#host.kinds.of(condition.node).category, condition.node)] : [];
      }),
    );
    for (const stream of streams) this.#watchers.set(stream, (this.#watchers.get(stream) ?? new Set()).add(path));
    const dueMs = Math.min(...waits.map(({ deadlineMs }) => deadlineMs ?? Number.POSITIVE_INFINITY));
    const cancelTimer = Number.isFinite(dueMs)
      ? at(this.#host.clock, dueMs, () => this.#scheduleCheck(path, dueMs))
      : undefined;
    const watch = { streams, cancelTimer };
    if (streams.length > 0 || cancelTimer) this.#watches.set(path, watch);
    return watch;
  }

  #unwatch(path: string): void {
    const watch = this.#watches.get(path);
    if (!watch) return;
    this.#watches.delete(path);
    watch.cancelTimer?.();
    for (const stream of watch.streams) {
      const watchers = this.#watchers.get(stream);
      if (watchers?.delete(path) && watchers.size === 0) this.#watchers.delete(stream);
    }
  }

  #hasMetChildWait(path: string): boolean {
    return (
      this.#backlog.job(path)?.waits?.some(({ any }) => any.some((one) => this.#meetsChildCondition(path, one))) ??
      false
    );
  }

  #meetsChildCondition(path: string, condition: Condition): boolean {
    return "childrenAtMost" in condition && this.#backlog.unfinishedChildren(path).size <= condition.childrenAtMost;
  }

  /** Queues a check of the job's waits. `reachedMs` counts as reached, even if the clock has been set back since. */
  #scheduleCheck(path: string, reachedMs = 0): void {
    const job = this.#backlog.job(path);
    const description = `check the waits of ${path}${reachedMs ? " at its deadline" : ""}`;
    const delayMs = job?.status === "parked" ? this.#sharing?.delayMs(path, job) : 0;
    this.#retryQueue.add(description, () => this.#endWaits(path, reachedMs), delayMs);
  }

  async #endWaits(path: string, reachedMs: number): Promise<void> {
    const job = this.#backlog.job(path);
    if (!job?.waits || !this.#isWaiting(path, job)) return;
    const nowMs = Math.max(reachedMs, this.#host.clock.now());
    const looks = job.waits.map(async (wait) => {
      const ending = await this.#endingOf(path, wait, nowMs);
      return ending ? [{ name: wait.name, ...ending }] : [];
    });
    // The handler gets the outcomes in this order, which decides a race among waits that ended between checks.
    const endings = (await Promise.all(looks)).flat().sort(earliestFirst);
    await Promise.all(endings.map((ending) => this.#end(path, job, ending)));
  }

  async #endingOf(path: string, wait: Wait, nowMs: number): Promise<Ending | undefined> {
    const { any, deadlineMs, from } = wait;
    const endings: Ending[] = [];
    for (const [index, condition] of any.entries()) {
      const held = await this.#checkCondition(path, wait, condition, index);
      if (!held) continue;
      // If it is unknown when the condition was met, assume that it was met by the deadline.
      const { atMs = Math.min(nowMs, deadlineMs ?? nowMs), value, cause } = held;
      if (!from) return { outcome: { index, value }, cause, atMs };
      endings.push({ outcome: { index, value }, cause, atMs });
    }
    if (deadlineMs !== undefined && deadlineMs <= nowMs) endings.push({ outcome: null, atMs: deadlineMs });
    return endings.sort(earliestFirst)[0];
  }

  async #checkCondition(
    path: string,
    { name, from }: Wait,
    condition: Condition,
    index: number,
  ): Promise<Held | undefined> {
    if (this.#meetsChildCondition(path, condition)) return { value: this.#backlog.failedChildren(path) };
    if ("holds" in condition) {
      await this.#host.access.keepUpWith(this.#lastAccessChange);
      return (await this.#host.access.allows(condition, condition.holds, condition.path)) ? {} : undefined;
    }
    if (!("node" in condition)) return undefined;
    const { node, matches } = condition;
    const key = JSON.stringify([name, index, node, matches]);
    const watches = this.#nodeWatches.get(path) ?? new Map<string, NodeWatch>();
    const watch = watches.get(key) ?? new NodeWatch(this.#host, node, matches, from?.[node]);
    if (from && this.#backlog.job(path)?.waits?.length) this.#nodeWatches.set(path, watches.set(key, watch));
    return watch.look();
  }

  async #end(path: string, { status }: JobSummary, { name, outcome, cause }: Ending & { name: string }): Promise<void> {
    if (status === "running") return this.#runningHere(path)?.calls.waits.end(name, outcome);
    const origin: Origin = { ...SYSTEM, cause };
    await this.#host.streams.execute(jobKind, path, { type: "EndWait", name, outcome }, origin);
  }
}
