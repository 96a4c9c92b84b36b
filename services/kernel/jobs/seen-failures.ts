import type { Report } from "../../../domain/kernel/job/decider.ts";
import type { StepFailure } from "../../../domain/kernel/job/step-failure.ts";
import { isObject } from "../../../domain/kernel/json.ts";
import { FinalError } from "./failures.ts";
import { CAUSES_MAX, type Capture, capture, missingPart, revive } from "./thrown.ts";

/** A turn counts the outcomes delivered to the handler so far, so concurrent calls begin in the same turn. */
type Seen = { readonly name: string; readonly begunInTurn: number; readonly turn: number; isFinal: boolean };
type Open = Readonly<{ seen: Seen; after: number; captured: Capture }>;

/** The failures that one run has thrown into its handler. Each becomes final when the handler continues. */
export class SeenFailures {
  readonly #failJob: (error: FinalError) => void;
  readonly #byError = new Map<unknown, Seen>();
  readonly #open: Open[] = [];
  /** Maps each call that replay must reach to the failed call before it, whose error could not be stored in full. */
  readonly #expected = new Map<string, string>();
  /** The turn in which the handler was given its latest final failure. */
  #lastFinalTurn = 0;

  /** `failJob` ends the attempt, whatever the handler does with the error. */
  constructor(failJob: (error: FinalError) => void) {
    this.#failJob = failJob;
  }

  add(name: string, error: unknown, after: number, begunInTurn: number, turn: number): void {
    const seen = { name, begunInTurn, turn, isFinal: false };
    this.#byError.set(error, seen);
    // Capture the error now, because the handler may mutate it, and would do so again on replay.
    this.#open.push({ seen, after, captured: capture(error) });
  }

  /** Restores a stored failure, and returns the error to throw on replay. */
  addStored({ name, thrown, next }: StepFailure, turn: number): unknown {
    const error = revive(thrown, (what) => {
      const refusal = missingPart(what, name);
      this.#failJob(refusal);
      throw refusal;
    });
    this.#byError.set(error, { name, begunInTurn: turn, turn, isFinal: true });
    this.#lastFinalTurn = turn;
    if (next !== undefined) this.#expected.set(next, name);
    return error;
  }

  /** Returns the failure that threw this error or one of its causes. */
  behind(error: unknown, depth = 0): Readonly<Seen> | undefined {
    const seen = this.#byError.get(error);
    return seen || !isObject(error) || depth === CAUSES_MAX ? seen : this.behind(error.cause, depth + 1);
  }

  hasOpenBegunBefore(turn: number): boolean {
    return this.#open.some(({ seen }) => seen.begunInTurn < turn);
  }

  /** Makes all open failures final, and returns the reports that record them. */
  finalize(next?: string): Report[] {
    return this.#finalize(this.#open.splice(0), next);
  }

  /**
   * Call this when the handler has thrown `error`. Failures that were concurrent with a final failure become final too,
   * because the handler has compensated for both. Calls that failed concurrently with `error` are retried.
   */
  finalizeBesideFinal(error: unknown): Report[] {
    const thrown = this.behind(error);
    const turn = thrown?.isFinal === false ? Math.min(thrown.begunInTurn, this.#lastFinalTurn) : this.#lastFinalTurn;
    return this.#finalize(this.#open.splice(0).filter(({ seen }) => seen.begunInTurn < turn));
  }

  #finalize(open: readonly Open[], next?: string): Report[] {
    return open.map(({ seen, after, captured: { thrown, isWhole } }) => {
      seen.isFinal = true;
      this.#lastFinalTurn = Math.max(this.#lastFinalTurn, seen.turn);
      return { type: "FailStep", failure: { name: seen.name, thrown, after, next: isWhole ? undefined : next } };
    });
  }

  called(name: string): void {
    this.#expected.delete(name);
  }

  /** Returns an error if replay has diverged after an incompletely stored error, which may have misled the handler. */
  departure(): FinalError | undefined {
    for (const [next, name] of this.#expected) {
      return new FinalError(
        `After "${name}" failed, the job continued with "${next}", but on resume it took another path. The error ` +
          "could not be stored in full. Change the handler to tell errors apart by name, code or message, and retry.",
      );
    }
    return undefined;
  }
}
