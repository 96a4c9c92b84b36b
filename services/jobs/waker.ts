import { causeAt, type Origin } from "../../domain/envelope.ts";
import { job as jobKind } from "../../domain/job/decider.ts";
import { hasEnded, type JobEvent, type JobSummary } from "../../domain/job/job.ts";
import type { Condition, Wait, WaitOutcome } from "../../domain/job/wait.ts";
import { matches } from "../../domain/json.ts";
import { kindOf } from "../../domain/node/kinds.ts";
import { ACCESS_PREFIX } from "../access/rules-follower.ts";
import type { Chores } from "../chores.ts";
import type { Host } from "../host.ts";
import { SYSTEM } from "../identities.ts";
import { at, type Cancel } from "../ports/clock.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import { streamOf } from "../streams/records.ts";
import type { Backlog } from "./backlog.ts";
import type { Sharing } from "./sharing.ts";

type Watch = Readonly<{ streams: readonly string[]; cancelTimer: Cancel | undefined }>;
type Ending = Readonly<{ outcome: WaitOutcome; cause?: string }>;

/** Ends the waits of parked jobs on nodes, children and deadlines. Signals need no help: the job's decider sees to them. */
export class Waker {
  readonly #host: Host;
  readonly #backlog: Backlog;
  readonly #chores: Chores;
  readonly #sharing: Sharing | undefined;
  readonly #watches = new Map<string, Watch>();
  /** For each stream, the parked jobs that wait on its node. */
  readonly #watchers = new Map<string, Set<string>>();
  /** The rules follow the log by themselves, and may be behind the backlog. */
  #lastAccessChange: readonly StoredRecord[] = [];

  constructor(host: Host, backlog: Backlog, chores: Chores, sharing: Sharing | undefined) {
    this.#host = host;
    this.#backlog = backlog;
    this.#chores = chores;
    this.#sharing = sharing;
  }

  changed(path: string, job: JobSummary, event: JobEvent | undefined): void {
    this.#unwatch(path);
    if (job.status === "parked") {
      const { streams } = this.#watch(path, job.waits ?? []);
      // What it awaits may have come before the park. A snapshot is saved only once that has been looked into.
      if (event && (streams.length > 0 || this.#childrenAreDone(path))) this.#lookInto(path);
    }
    if (job.parent !== undefined && hasEnded(job) && this.#childrenAreDone(job.parent)) this.#lookInto(job.parent);
  }

  written(records: readonly StoredRecord[]): void {
    const change = records.findLast(({ stream }) => stream.startsWith(ACCESS_PREFIX));
    if (change) this.#lastAccessChange = [change];
    if (this.#watchers.size === 0) return;
    for (const { stream } of records) for (const path of this.#watchers.get(stream) ?? []) this.#lookInto(path);
    if (change) for (const path of this.#watchers.get(ACCESS_PREFIX) ?? []) this.#lookInto(path);
  }

  stop(): void {
    for (const path of this.#watches.keys()) this.#unwatch(path);
  }

  #watch(path: string, waits: readonly Wait[]): Watch {
    const streams = waits.flatMap(({ any }) =>
      any.flatMap((condition) => {
        if ("holds" in condition) return [ACCESS_PREFIX];
        return "node" in condition ? [streamOf(kindOf(condition.node).category, condition.node)] : [];
      }),
    );
    for (const stream of streams) this.#watchers.set(stream, (this.#watchers.get(stream) ?? new Set()).add(path));
    const dueMs = Math.min(...waits.map(({ deadlineMs }) => deadlineMs ?? Number.POSITIVE_INFINITY));
    const cancelTimer = Number.isFinite(dueMs)
      ? at(this.#host.clock, dueMs, () => this.#lookInto(path, dueMs))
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

  #childrenAreDone(path: string): boolean {
    return this.#backlog.job(path)?.waits?.some(({ any }) => any.some((one) => this.#fewEnough(path, one))) ?? false;
  }

  #fewEnough(path: string, condition: Condition): boolean {
    return "childrenAtMost" in condition && this.#backlog.unfinishedChildren(path).size <= condition.childrenAtMost;
  }

  /** `reachedMs` is a time that has come, even if the clock has been set back since. */
  #lookInto(path: string, reachedMs = 0): void {
    const job = this.#backlog.job(path);
    const description = `look into the waits of ${path}${reachedMs ? " at its deadline" : ""}`;
    this.#chores.add(description, () => this.#endWaits(path, reachedMs), job && this.#sharing?.delayMs(path, job));
  }

  async #endWaits(path: string, reachedMs: number): Promise<void> {
    const job = this.#backlog.job(path);
    if (job?.status !== "parked") return;
    const nowMs = Math.max(reachedMs, this.#host.clock.now());
    const waits = job.waits ?? [];
    const endings = await Promise.all(waits.map((wait) => this.#endingOf(path, wait, nowMs)));
    await Promise.all(waits.map(({ name }, index) => this.#end(path, name, endings[index])));
  }

  async #endingOf(path: string, { any, deadlineMs }: Wait, nowMs: number): Promise<Ending | undefined> {
    for (const [index, condition] of any.entries()) {
      if (this.#fewEnough(path, condition)) return { outcome: { index, value: this.#backlog.failedChildren(path) } };
      if ("holds" in condition) {
        await this.#host.access.keepUpWith(this.#lastAccessChange);
        if (await this.#host.access.allows(condition, condition.holds, condition.path)) return { outcome: { index } };
      }
      if (!("node" in condition)) continue;
      const kind = kindOf(condition.node);
      const { state, revision } = await this.#host.streams.read(kind, condition.node);
      if (state !== null && matches(kind.body(state).content, condition.matches)) {
        return { outcome: { index }, cause: causeAt(condition.node, revision) };
      }
    }
    return deadlineMs !== undefined && deadlineMs <= nowMs ? { outcome: null } : undefined;
  }

  async #end(path: string, name: string, ending: Ending | undefined): Promise<void> {
    if (!ending) return;
    const origin: Origin = { ...SYSTEM, cause: ending.cause };
    await this.#host.streams.execute(jobKind, path, { type: "EndWait", name, outcome: ending.outcome }, origin);
  }
}
