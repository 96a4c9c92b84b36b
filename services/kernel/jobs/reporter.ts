import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Progress } from "../../../domain/kernel/job/job.ts";
import { type JobLog, jobLog, type LogCommand, type LogLevel, logPathOf } from "../../../domain/kernel/job/job-log.ts";
import type { Kernel } from "../kernel.ts";
import type { RunningJob } from "./running-job.ts";

const LINE_LENGTH_MAX = 20_000;
/** Text of this length fits in one event together with the parts that it completes, whatever its characters. */
const APPEND_LENGTH_MAX = 50_000;
const PROGRESS_INTERVAL_MS = 250;

/** Writes a job's log and progress. The handler need not await these writes, but the job does not end before them. */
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
    this.#keepRunningUntil(
      this.#writeToLog({ type: "Line", epoch: job.epoch, level, text: String(message).slice(0, LINE_LENGTH_MAX) }),
    );
  }

  /** Appends text, and returns the log's length. With an offset it is idempotent, so it also runs during replay. */
  async append(text: string, offset: number | undefined): Promise<number> {
    const { job, isRetracing } = this.#invocation;
    if (offset !== undefined && !(Number.isSafeInteger(offset) && offset >= 0)) {
      throw new HeddleError("InvalidArgument", `The offset must be a whole number of 0 or more, not ${offset}.`);
    }
    if (text.length > APPEND_LENGTH_MAX) {
      throw new HeddleError(
        "TooLarge",
        `An append to a job's log is limited to ${APPEND_LENGTH_MAX} characters. Split the text into several appends.`,
      );
    }
    const isRepeat = isRetracing && offset === undefined;
    const written = this.#writeToLog({ type: "Append", epoch: job.epoch, text: isRepeat ? "" : text, offset });
    this.#keepRunningUntil(written);
    return (await written)?.characters ?? 0;
  }

  /** Completes the log's last part. */
  seal(): void {
    this.#keepRunningUntil(this.#writeToLog({ type: "Seal", epoch: this.#invocation.job.epoch }));
  }

  async #writeToLog(command: LogCommand): Promise<JobLog | null> {
    const { path, origin } = this.#invocation;
    // A line may quote what the job just read, so record the reads first. Lines keep their order while they wait.
    const recorded = this.#linesBefore.then(() => this.#invocation.recordReads());
    this.#linesBefore = recorded.catch(() => {});
    await recorded;
    return (await this.#host.streams.execute(jobLog, logPathOf(path), command, origin)).head.state;
  }

  /** Reports progress. Writes are throttled to a few events a second. */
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
    if (progress) this.#keepRunningUntil(this.#invocation.report({ type: "Progress", progress }));
  }

  #keepRunningUntil(written: Promise<unknown>): void {
    // A lost line should not fail the job. If the lease is lost or the event log is down, the next step detects it.
    this.#invocation.alongside(written.catch(() => {}));
  }
}
