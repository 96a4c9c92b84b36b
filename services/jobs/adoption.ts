import { job as jobKind } from "../../domain/job/decider.ts";
import type { JobSummary } from "../../domain/job/job.ts";
import type { Vigil } from "../cluster/presence.ts";
import type { Host } from "../host.ts";
import { SYSTEM } from "../identities.ts";
import type { Cancel } from "../ports/clock.ts";

const SWEEP_INTERVAL_MS = 1_000;

/** Puts jobs back in their queue when the log has them running but nobody runs them. It sleeps while none is running. */
export class Adoption {
  readonly #host: Host;
  readonly #runsHere: (path: string) => boolean;
  readonly #running = new Map<string, JobSummary>();
  #lost: Vigil;
  #cancelSweep: Cancel | undefined;
  #phase: "catching up" | "sweeping" | "stopped" = "catching up";

  constructor(host: Host, runsHere: (path: string) => boolean) {
    this.#host = host;
    this.#lost = host.presence.vigil();
    this.#runsHere = runsHere;
  }

  changed(path: string, job: JobSummary): void {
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
      // An idle host does not beat, so the time until the next sweep must not count as silence.
      if (this.#running.size === 0) this.#lost = this.#host.presence.vigil();
      this.#sweepAfter(SWEEP_INTERVAL_MS);
    });
  }

  async #sweep(): Promise<void> {
    const { id, jobTypes, streams, roster } = this.#host;
    const suspects = [...this.#running].filter(([path, { host }]) => host !== id || !this.#runsHere(path));
    const holders = new Set(suspects.flatMap(([, { host }]) => (host && host !== id ? [host] : [])));
    const lost = await this.#lost(holders);
    for (const host of lost) await roster?.strikeOff(host);
    // A job of this host's own is orphaned when the write that should have ended its run was lost.
    const orphans = suspects.filter(([, { host = id }]) => host === id || lost.has(host));
    await Promise.all(
      orphans.map(([path, { jobType, epoch }]) => {
        const policy = jobTypes.get(jobType)?.retryPolicy;
        return policy && streams.execute(jobKind, path, { type: "Orphan", epoch, policy }, SYSTEM);
      }),
    );
  }
}
