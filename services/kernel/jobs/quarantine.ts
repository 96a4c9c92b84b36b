import type { Suspicion } from "../../../domain/kernel/job/suspicion.ts";
import type { Cancel, Clock } from "../ports/clock.ts";

/** How long a host waits for its other jobs to end before it starts a prime suspect. */
const EMPTYING_MS_MAX = 10_000;
/** How long a prime suspect then keeps all others out. It may be innocent, and run for hours. */
const ALONE_MS_MAX = 60_000;

/** Keeps jobs that may kill their host apart, so that the next loss shows which one does. */
export class Quarantine {
  readonly #clock: Clock;
  readonly #onChange: () => void;
  #suspect: string | undefined;
  #phase: "open" | "emptying" | "done waiting" | "alone" = "open";
  #cancelTimer: Cancel | undefined;

  constructor(clock: Clock, onChange: () => void) {
    this.#clock = clock;
    this.#onChange = onChange;
  }

  /** Whether such a job may be chosen at all. */
  admits(suspicion: Suspicion): boolean {
    if (suspicion === "prime") return this.#suspect === undefined;
    return this.#phase === "open" && (suspicion === "none" || this.#suspect === undefined);
  }

  /** A prime suspect is next. Tells whether it may start, and until then admits no other job. */
  makeRoom(isHostEmpty: boolean): boolean {
    if (this.#phase === "open" && !isHostEmpty) this.#enter("emptying", EMPTYING_MS_MAX, "done waiting");
    return isHostEmpty || this.#phase === "done waiting";
  }

  /** No prime suspect is waiting, or no longer. */
  stopMakingRoom(): void {
    if (this.#phase !== "alone") this.stop();
  }

  hold(path: string, suspicion: Suspicion): void {
    if (suspicion !== "none") this.#suspect = path;
    if (suspicion === "prime") this.#enter("alone", ALONE_MS_MAX, "open");
  }

  /** The job's run has ended, or it is no longer a suspect. */
  release(path: string): void {
    if (path !== this.#suspect) return;
    this.#suspect = undefined;
    this.stop();
  }

  stop(): void {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    this.#phase = "open";
  }

  #enter(phase: "emptying" | "alone", durationMs: number, next: "done waiting" | "open"): void {
    this.stop();
    this.#phase = phase;
    this.#cancelTimer = this.#clock.after(durationMs, () => {
      this.#phase = next;
      this.#onChange();
    });
  }
}
