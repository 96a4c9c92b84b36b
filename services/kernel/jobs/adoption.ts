import { LRUCache } from "lru-cache";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import type { JobEvent, JobSummary } from "../../../domain/kernel/job/job.ts";
import { suspicionOf } from "../../../domain/kernel/job/suspicion.ts";
import type { FailureDetector } from "../cluster/presence.ts";
import { SYSTEM } from "../identities.ts";
import type { Kernel } from "../kernel.ts";
import type { Cancel } from "../ports/clock.ts";
import type { Backlog } from "./backlog.ts";

const SWEEP_INTERVAL_MS = 1_000;

/**
 * Requeues orphaned jobs: those that the log shows as running, but that no live host runs. It sweeps only while some
 * job is running.
 */
export class Adoption {
  readonly #host: Kernel;
  readonly #backlog: Backlog;
  readonly #runsHere: (path: string) => boolean;
  readonly #running = new Map<string, JobSummary>();
  /** The lost hosts that ran several jobs. Without this, the last job to be adopted would seem to have run alone. */
  readonly #crowded = new LRUCache<string, true>({ max: 1_000 });
  #lost: FailureDetector;
  #cancelSweep: Cancel | undefined;
  #phase: "catching up" | "sweeping" | "stopped" = "catching up";

  constructor(host: Kernel, backlog: Backlog, runsHere: (path: string) => boolean) {
    this.#host = host;
    this.#backlog = backlog;
    this.#lost = host.presence.failureDetector();
    this.#runsHere = runsHere;
  }

  changed(path: string, job: JobSummary, event: JobEvent | undefined): void {
    if (event?.type === "JobOrphaned" && event.keepsAttempt && job.host) this.#crowded.set(job.host, true);
    if (job.status !== "running") this.#running.delete(path);
    else if (this.#host.jobTypes.has(job.jobType)) {
      this.#running.set(path, job);
      this.#sweepAfter(SWEEP_INTERVAL_MS);
    }
  }

  start(): void {
    this.#phase = "sweeping";
    this.#sweepAfter(0);
  }

  stop(): void {
    this.#phase = "stopped";
    this.#cancelSweep?.();
  }

  #sweepAfter(delayMs: number): void {
    if (this.#phase !== "sweeping" || this.#cancelSweep || this.#running.size === 0) return;
    this.#cancelSweep = this.#host.clock.after(delayMs, async () => {
      await this.#sweep().catch((error) => {
        if (this.#phase !== "stopped") this.#host.warn("Could not look for orphaned jobs", error);
      });
      this.#cancelSweep = undefined;
      // An idle host sends no heartbeats, so the time until the next sweep must not count as silence.
      if (this.#running.size === 0) this.#lost = this.#host.presence.failureDetector();
      this.#sweepAfter(SWEEP_INTERVAL_MS);
    });
  }

  async #sweep(): Promise<void> {
    const { id, membership } = this.#host;
    const unattended = [...this.#running].filter(([path, { host }]) => host !== id || !this.#runsHere(path));
    const holders = new Set(unattended.flatMap(([, { host }]) => (host && host !== id ? [host] : [])));
    const lost = await this.#lost(holders);
    for (const host of lost) await membership?.evict(host);
    // One of this host's own jobs is an orphan if the write that should have ended its run was lost.
    const orphans = unattended.filter(([, { host = id }]) => host === id || lost.has(host));
    if (orphans.length === 0) return;
    const loads = this.#loads();
    const hadNeighbours = ({ host = id }: JobSummary) =>
      host !== id && (this.#crowded.has(host) || (loads.get(host) ?? 0) > 1);
    await Promise.all(orphans.map(([path, job]) => this.#adopt(path, job, hadNeighbours(job))));
  }

  /** Counts the jobs of all types that the log shows as running on each host. */
  #loads(): ReadonlyMap<string | undefined, number> {
    const loads = new Map<string | undefined, number>();
    for (const [, { status, host }] of this.#backlog.jobs()) {
      if (status === "running") loads.set(host, (loads.get(host) ?? 0) + 1);
    }
    return loads;
  }

  async #adopt(path: string, job: JobSummary, hadNeighbours: boolean): Promise<void> {
    const { jobTypes, streams } = this.#host;
    const policy = jobTypes.get(job.jobType)?.retryPolicy;
    if (!policy) return;
    const suspicion = suspicionOf(job);
    const isCulprit = suspicion === "prime" || (suspicion === "suspect" && !hadNeighbours);
    // Clear the other suspects first, because once the culprit is requeued it may crash this host too.
    if (isCulprit) await this.#clearSuspects();
    await streams.execute(jobKind, path, { type: "Orphan", epoch: job.epoch, policy, hadNeighbours }, SYSTEM);
  }

  async #clearSuspects(): Promise<void> {
    const waiting = [...this.#backlog.jobs()].filter(
      ([, job]) => job.status === "queued" && suspicionOf(job) === "suspect",
    );
    await Promise.all(waiting.map(([path]) => this.#host.streams.execute(jobKind, path, { type: "Clear" }, SYSTEM)));
  }
}
