import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Progress } from "../../../domain/kernel/job/job.ts";
import { type JobLog, jobLog, type LogCommand, type LogLevel, logPathOf } from "../../../domain/kernel/job/job-log.ts";
import type { Kernel } from "../kernel.ts";
import type { RunningJob } from "./running-job.ts";

const LINE_LENGTH_MAX = 20_000;
/** With the parts that it completes, it fits one event whatever its characters. */
const APPEND_LENGTH_MAX = 50_000;
const PROGRESS_INTERVAL_MS = 250;

/** Writes what a job says about itself. The handler never waits for it, but the job does not end before it is written. */
export class Reporter {
  readonly #host: Kernel;
  readonly #invocation: RunningJob;
  #linesBefore = Promise.resolve();
  #isResting = false;
  #unwritten: Progress | undefined;

  constructor(host: Kernel, invocation: RunningJob) {
    this.#host = host;
    this.#invocation = invocation;
  }

  log(message: string, level: LogLevel): void {
    const { job, isRetracing } = this.#invocation;
    if (isRetracing) return;
    this.#write(
      this.#command({ type: "Line", epoch: job.epoch, level, text: String(message).slice(0, LINE_LENGTH_MAX) }),
    );
  }

  /** Gives the log's length. With an offset it is safe to repeat, so it is made even on ground covered before. */
  async append(text: string, offset: number | undefined): Promise<number> {
    const { job, isRetracing } = this.#invocation;
    if (offset !== undefined && !(Number.isSafeInteger(offset) && offset >= 0)) {
      throw new HeddleError("InvalidArgument", `An offset is a whole number from 0, not ${offset}.`);
    }
    if (text.length > APPEND_LENGTH_MAX) {
      throw new HeddleError(
        "TooLarge",
        `One append to a log holds up to ${APPEND_LENGTH_MAX} characters. Make several.`,
      );
    }
    const isRepeat = isRetracing && offset === undefined;
    const written = this.#command({ type: "Append", epoch: job.epoch, text: isRepeat ? "" : text, offset });
    this.#write(written);
    return (await written)?.characters ?? 0;
  }

  /** Completes the log's last part. */
  seal(): void {
    this.#write(this.#command({ type: "Seal", epoch: this.#invocation.job.epoch }));
  }

  async #command(command: LogCommand): Promise<JobLog | null> {
    const { path, origin } = this.#invocation;
    // A line may quote what was just read, and lines keep their order while they wait for that to be recorded.
    const recorded = this.#linesBefore.then(() => this.#invocation.recordReads());
    this.#linesBefore = recorded.catch(() => {});
    await recorded;
    return (await this.#host.streams.execute(jobLog, logPathOf(path), command, origin)).head.state;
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
