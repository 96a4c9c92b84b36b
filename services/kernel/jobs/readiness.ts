import { awaitsStart, hasEnded, type JobSummary } from "../../../domain/kernel/job/job.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import type { Kernel } from "../kernel.ts";
import { at, type Cancel } from "../ports/clock.ts";
import type { Admission } from "./admission.ts";
import type { Backlog } from "./backlog.ts";
import { Fifo } from "./fifo.ts";
import { fits } from "./fit.ts";
import type { Sharing } from "./sharing.ts";

/**
 * Passes a job to admission once it is due and first in line for its concurrency key, provided that this host meets its
 * requirements.
 */
export class Readiness {
  readonly #host: Kernel;
  readonly #backlog: Backlog;
  readonly #admission: Admission;
  readonly #sharing: Sharing | undefined;
  readonly #onDue: () => void;
  /** The unfinished jobs of each concurrency key. They are in log order, so hosts agree without coordination. */
  readonly #turns = new Map<string, Fifo<string>>();
  readonly #timers = new Map<string, Cancel>();
  /** The jobs that are ready, and left to another host for now. */
  readonly #deferred = new Map<string, Cancel>();

  constructor(host: Kernel, backlog: Backlog, admission: Admission, sharing: Sharing | undefined, onDue: () => void) {
    this.#host = host;
    this.#backlog = backlog;
    this.#admission = admission;
    this.#sharing = sharing;
    this.#onDue = onDue;
  }

  changed(path: string, job: JobSummary): void {
    const key = turnKey(path, job);
    if (key !== undefined) {
      const fifo = this.#turns.get(key) ?? new Fifo();
      this.#turns.set(key, fifo);
      if (hasEnded(job)) {
        fifo.delete(path);
        if (fifo.first === undefined) this.#turns.delete(key);
        else this.reconsider(fifo.first);
      } else fifo.add(path);
    }
    this.reconsider(path);
  }

  reconsider(path: string): void {
    this.#timers.get(path)?.();
    this.#timers.delete(path);
    const job = this.#backlog.job(path);
    if (!job || !awaitsStart(job) || !this.#hasTurn(path, job) || !fits(this.#host.instance, job.requires))
      this.#withdraw(path);
    else if (job.dueMs === undefined || job.dueMs <= this.#host.clock.now()) this.#offer(path, job);
    else {
      const cancel = at(this.#host.clock, job.dueMs, () => {
        this.reconsider(path);
        this.#onDue();
      });
      this.#timers.set(path, cancel);
    }
  }

  /** Reconsiders every waiting job, because a membership change can alter which host should take it first. */
  hostsChanged(): void {
    for (const [path, job] of this.#backlog.jobs()) {
      if (!awaitsStart(job)) continue;
      this.#withdraw(path);
      this.reconsider(path);
    }
  }

  stop(): void {
    for (const cancel of [...this.#timers.values(), ...this.#deferred.values()]) cancel();
  }

  #offer(path: string, job: JobSummary): void {
    if (this.#deferred.has(path) || !this.#host.jobTypes.has(job.jobType)) return;
    const delayMs = this.#sharing?.delayMs(path, job) ?? 0;
    if (!this.#sharing || delayMs === 0) this.#admission.add(path, job);
    else {
      const cancel = this.#sharing.defer(delayMs, () => {
        this.#deferred.delete(path);
        this.#admission.add(path, job);
        this.#onDue();
      });
      this.#deferred.set(path, cancel);
    }
  }

  #withdraw(path: string): void {
    this.#deferred.get(path)?.();
    this.#deferred.delete(path);
    this.#admission.remove(path);
  }

  #hasTurn(path: string, job: JobSummary): boolean {
    const key = turnKey(path, job);
    return key === undefined || this.#turns.get(key)?.first === path;
  }
}

const turnKey = (path: string, { concurrencyKey }: JobSummary): string | undefined =>
  concurrencyKey === undefined ? undefined : `${partitionOf(path)}/${concurrencyKey}`;
