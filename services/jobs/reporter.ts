import type { Progress } from "../../domain/job/job.ts";
import { jobLog, type LogLevel, logPathOf } from "../../domain/job/job-log.ts";
import type { Host } from "../host.ts";
import type { Invocation } from "./invocation.ts";

const LINE_LENGTH_MAX = 20_000;
const PROGRESS_INTERVAL_MS = 250;

/** Writes what a job says about itself. The handler never waits for it, but the job does not end before it is written. */
export class Reporter {
  readonly #host: Host;
  readonly #invocation: Invocation;
  #isResting = false;
  #unwritten: Progress | undefined;

  constructor(host: Host, invocation: Invocation) {
    this.#host = host;
    this.#invocation = invocation;
  }

  log(message: string, level: LogLevel): void {
    const { path, job, origin, isRetracing } = this.#invocation;
    if (isRetracing) return;
    const line = {
      type: "LineLogged",
      epoch: job.epoch,
      level,
      text: String(message).slice(0, LINE_LENGTH_MAX),
    } as const;
    this.#write(this.#host.streams.execute(jobLog, logPathOf(path), line, origin));
  }

  /** However often it is called, a few events a second are written. */
  progress(progress: Progress): void {
    if (this.#invocation.isRetracing) return;
    this.#unwritten = progress;
    if (this.#isResting) return;
    this.flush();
    this.#isResting = true;
    this.#host.clock.after(PROGRESS_INTERVAL_MS, () => {
      this.#isResting = false;
      if (this.#unwritten) this.progress(this.#unwritten);
    });
  }

  flush(): void {
    const progress = this.#unwritten;
    this.#unwritten = undefined;
    if (progress) this.#write(this.#invocation.report({ type: "Progress", progress }));
  }

  #write(written: Promise<unknown>): void {
    // Losing a line is no reason to fail a job. A lost lease or log shows itself at the job's next step.
    this.#invocation.alongside(written.catch(() => {}));
  }
}
