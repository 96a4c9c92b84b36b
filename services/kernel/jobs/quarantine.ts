import type { Suspicion } from "../../../domain/kernel/job/suspicion.ts";
import type { Cancel, Clock } from "../ports/clock.ts";

/** How long a host waits for its other jobs to end before it starts a prime suspect. */
const EMPTYING_MS_MAX = 10_000;
/** How long a prime suspect then runs alone. This is limited because the job may be harmless and run for hours. */
const ALONE_MS_MAX = 60_000;

/** Isolates jobs that are suspected of crashing hosts, so that the next crash identifies the culprit. */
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

  /** Whether a job with this suspicion level may be admitted now. */
  admits(suspicion: Suspicion): boolean {
    if (suspicion === "prime") return this.#suspect === undefined;
    return this.#phase === "open" && (suspicion === "none" || this.#suspect === undefined);
  }

  /** Returns whether a waiting prime suspect may start. Until it may, the host admits no other job. */
  makeRoom(isHostEmpty: boolean): boolean {
    if (this.#phase === "open" && !isHostEmpty) this.#enter("emptying", EMPTYING_MS_MAX, "done waiting");
    return isHostEmpty || this.#phase === "done waiting";
  }

  /** Resumes normal admission when no prime suspect is waiting, unless one is running alone. */
  stopMakingRoom(): void {
    if (this.#phase !== "alone") this.stop();
  }

  hold(path: string, suspicion: Suspicion): void {
    if (suspicion !== "none") this.#suspect = path;
    if (suspicion === "prime") this.#enter("alone", ALONE_MS_MAX, "open");
  }

  /** Ends a job's isolation, because its run has ended or it is no longer a suspect. */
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
