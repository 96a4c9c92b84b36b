import type { Report } from "../../../domain/kernel/job/decider.ts";
import type { Wait, WaitOutcome } from "../../../domain/kernel/job/wait.ts";
import type { Journal } from "./journal.ts";
import type { RunningJob } from "./running-job.ts";
import type { Sequencer } from "./sequencer.ts";

/** `index` is the index of the step that stores the outcome. */
export type Ended = Readonly<{ outcome: WaitOutcome; index: number }>;

type Open = Readonly<{ wait: Wait; turn: number; listeners: ((ended: Ended) => void)[] }>;

/** The waits that one run has begun. The job parks on them, unless they end while its steps keep it running. */
export class OpenWaits {
  readonly #invocation: RunningJob;
  readonly #journal: Journal;
  readonly #sequencer: Sequencer;
  readonly #open = new Map<string, Open>();
  readonly #postponedTurns = new Set<number>();
  #hasUnrecorded = false;

  constructor(invocation: RunningJob, journal: Journal, sequencer: Sequencer) {
    this.#invocation = invocation;
    this.#journal = journal;
    this.#sequencer = sequencer;
  }

  get size(): number {
    return this.#open.size;
  }

  get hasUnrecorded(): boolean {
    return this.#hasUnrecorded;
  }

  /** Lists the newest waits first, so that a wait that lost a race does not take a signal from its replacement. */
  get all(): Wait[] {
    return [...this.#open.values()]
      .filter(({ wait, turn }) => wait.deadlineMs === undefined || !this.#postponedTurns.has(turn))
      .sort((a, b) => b.turn - a.turn)
      .map(({ wait }) => wait);
  }

  /**
   * Omits this turn's timed waits, because one of its steps was left to the next host. A timeout that races the step
   * must not start before the step does.
   */
  postponeDeadlines(turn: number): void {
    this.#postponedTurns.add(turn);
  }

  /** Opens a wait, and resolves when it ends. The promise never resolves if the job parks. */
  open(wait: Wait, turn: number): Promise<Ended> {
    const listeners = this.#open.get(wait.name)?.listeners ?? [];
    this.#open.set(wait.name, { wait, turn, listeners });
    this.#hasUnrecorded = true;
    this.#invocation.lookAhead();
    return new Promise((resolve) => listeners.push(resolve));
  }

  /** Records the open waits without parking. This fixes their deadlines, and delivers signals that arrived earlier. */
  record(): void {
    this.#hasUnrecorded = false;
    this.#send({ type: "Wait", waits: this.all });
  }

  signalled(signal: string): void {
    if (this.all.some(({ any }) => any.some((one) => "signal" in one && one.signal === signal))) this.record();
  }

  end(name: string, outcome: WaitOutcome): void {
    if (this.#open.has(name)) this.#send({ type: "EndOpenWait", name, outcome });
  }

  #send(report: Report): void {
    if (this.#invocation.isClosing) return;
    void this.#invocation.keepRunning(async () => {
      const { events, head } = await this.#invocation.record(report);
      const ended = events.filter((event) => event.type === "JobWaitEnded");
      const first = (head.state?.steps.length ?? 0) - ended.length;
      await Promise.all(ended.map(({ name, outcome }, nth) => this.#deliver(name, { outcome, index: first + nth })));
    });
  }

  async #deliver(name: string, ended: Ended): Promise<void> {
    const listeners = this.#open.get(name)?.listeners ?? [];
    this.#open.delete(name);
    await this.#sequencer.pass(this.#journal.recorded(ended.index), undefined);
    for (const listener of listeners) listener(ended);
  }
}
