import { filter, firstValueFrom, map, type Observable, throwIfEmpty } from "rxjs";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Blocker } from "../../../domain/kernel/job/blocker.ts";
import { type JobCommand, job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { hasEnded, type Job } from "../../../domain/kernel/job/job.ts";
import { jobLog, type LogEvent, type LogLevel, logPathOf } from "../../../domain/kernel/job/job-log.ts";
import { remedyFor } from "../../../domain/kernel/job/remedy.ts";
import { withoutRecord } from "../../../domain/kernel/node/guarded.ts";
import { refuseUnknownOptions } from "../../../domain/kernel/parse-argument.ts";
import type { Page, PageRequest } from "../../../projections/kernel/page.ts";
import type { Kernel } from "../kernel.ts";
import type { Head } from "../streams/head.ts";
import { readPage } from "../streams/read-page.ts";
import { parseBlocker } from "./blocked.ts";
import { asJson, resultOf } from "./failures.ts";
import { requireReadableTargets } from "./wait-access.ts";

export type LogLine = Readonly<{ at: string; level: LogLevel; text: string }>;

/** A caller's handle on one job, with which it reads, awaits and controls that job. */
export class JobHandle<Result = unknown> {
  /** The path of the job's node. */
  readonly path: string;
  readonly #host: Kernel;
  readonly #origin: Origin;

  constructor(host: Kernel, origin: Origin, path: string) {
    this.#host = host;
    this.#origin = origin;
    this.path = path;
  }

  /** Emits the job now, and again after each of its events. */
  get changes$(): Observable<Job> {
    return this.#shown(this.#host.feed.heads$(jobKind, this.path));
  }

  /** Returns the job's current state, with its steps and what it is waiting for. */
  async get(): Promise<Job> {
    const head = await this.#host.streams.read(jobKind, this.path);
    return this.#jobAt(await this.#host.access.view(this.#origin, this.path, head));
  }

  /** Waits for the job to end, and returns its result. Throws `JobFailed` if it failed or was cancelled. */
  async result(): Promise<Result> {
    const closed = () => new HeddleError("Closed", `The mesh was closed before ${this.path} had ended.`);
    // Filter first, so that only the returned state costs an access check.
    const last$ = this.#host.feed.heads$(jobKind, this.path).pipe(filter(({ state }) => !state || hasEnded(state)));
    return resultOf(this.path, await firstValueFrom(this.#shown(last$).pipe(throwIfEmpty(closed))));
  }

  /** Returns what the job has written with `job.log` and `job.appendLog`, oldest first. */
  async log(request: PageRequest = {}): Promise<Page<LogLine>> {
    await this.get();
    const { items, next } = await readPage<LogEvent>(this.#host.log, jobLog.category, logPathOf(this.path), request);
    await this.#host.access.require(this.#origin, "Read", logPathOf(this.path));
    const lines = items.flatMap(({ envelope: { at }, event }) =>
      event.type === "LogSealed"
        ? []
        : [{ at, level: event.type === "LineLogged" ? event.level : "info", text: event.text }],
    );
    return { items: lines, next };
  }

  /** Sends a signal, which ends one current or future wait for that name. With an `id`, it is safe to resend. */
  async signal(name: string, value?: unknown, options: { id?: string | undefined } = {}): Promise<void> {
    refuseUnknownOptions(options, ["id"]);
    const signal = { name, value: asJson(value, "A signal's value"), id: options.id };
    await this.#send({ type: "Signal", signal, reads: this.#origin.reads?.entries });
  }

  /** Cancels the job and its unfinished children. */
  cancel(): Promise<void> {
    return this.#send({ type: "Cancel" });
  }

  /** Runs a failed or cancelled job again under the same id, with fresh attempts and its completed steps. */
  retry(): Promise<void> {
    return this.#send({ type: "Retry" });
  }

  /** Names the blocker that made a job fail. The job parks until that is resolved, and then runs as after a retry. */
  async triage(given: Blocker): Promise<void> {
    const blocker = parseBlocker(given);
    await requireReadableTargets(this.#host, this.#origin, remedyFor(blocker));
    await this.#send({ type: "Triage", blocker });
  }

  async #send(command: JobCommand): Promise<void> {
    await this.#host.access.require(this.#origin, "Update", this.path);
    const sent = this.#host.streams.execute(jobKind, this.path, command, this.#origin);
    if (command.type === "Signal") this.#host.dispatcher?.offerParked(this.path);
    await sent;
  }

  #shown(heads$: Observable<Head<Job>>): Observable<Job> {
    return heads$.pipe(
      this.#host.access.views(this.#origin, this.path),
      map((head) => this.#jobAt(head)),
    );
  }

  #jobAt({ state }: Head<Job>): Job {
    if (!state) throw new HeddleError("NodeNotFound", `There is no job at ${this.path}.`);
    return withoutRecord(state);
  }
}
