import { awaitsStart, hasEnded, type JobSummary } from "../../domain/job/job.ts";
import { partitionOf } from "../../domain/path.ts";
import type { Host } from "../host.ts";
import { at, type Cancel } from "../ports/clock.ts";
import type { Admission } from "./admission.ts";
import type { Backlog } from "./backlog.ts";
import { fits } from "./fit.ts";
import { Line } from "./line.ts";

/** Puts a job that this host fits in line for admission once its time has come and it is its turn under its concurrency key. */
export class Readiness {
  readonly #host: Host;
  readonly #backlog: Backlog;
  readonly #admission: Admission;
  readonly #onDue: () => void;
  /** The unfinished jobs of each key in log order, which is why hosts agree on the first without talking. */
  readonly #turns = new Map<string, Line<string>>();
  readonly #timers = new Map<string, Cancel>();

  constructor(host: Host, backlog: Backlog, admission: Admission, onDue: () => void) {
    this.#host = host;
    this.#backlog = backlog;
    this.#admission = admission;
    this.#onDue = onDue;
  }

  changed(path: string, job: JobSummary): void {
    const key = turnKey(path, job);
    if (key !== undefined) {
      const line = this.#turns.get(key) ?? new Line();
      this.#turns.set(key, line);
      if (hasEnded(job)) {
        line.delete(path);
        if (line.first === undefined) this.#turns.delete(key);
        else this.reconsider(line.first);
      } else line.add(path);
    }
    this.reconsider(path);
  }

  reconsider(path: string): void {
    this.#timers.get(path)?.();
    this.#timers.delete(path);
    const job = this.#backlog.job(path);
    if (!job || !awaitsStart(job) || !this.#hasTurn(path, job) || !fits(this.#host.instance, job.requires))
      this.#admission.remove(path);
    else if (job.dueMs === undefined || job.dueMs <= this.#host.clock.now()) this.#admission.add(path, job);
    else {
      const cancel = at(this.#host.clock, job.dueMs, () => {
        this.reconsider(path);
        this.#onDue();
      });
      this.#timers.set(path, cancel);
    }
  }

  stop(): void {
    for (const cancel of this.#timers.values()) cancel();
  }

  #hasTurn(path: string, job: JobSummary): boolean {
    const key = turnKey(path, job);
    return key === undefined || this.#turns.get(key)?.first === path;
  }
}

const turnKey = (path: string, { concurrencyKey }: JobSummary): string | undefined =>
  concurrencyKey === undefined ? undefined : `${partitionOf(path)}/${concurrencyKey}`;
