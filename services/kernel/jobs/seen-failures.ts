import type { Report } from "../../../domain/kernel/job/decider.ts";
import type { StepFailure } from "../../../domain/kernel/job/step-failure.ts";
import { isObject } from "../../../domain/kernel/json.ts";
import { FinalError } from "./failures.ts";
import { CAUSES_MAX, type Capture, capture, missingPart, revive } from "./thrown.ts";

/** Turns count the outcomes that the handler has been given, so calls that run side by side begin in the same one. */
type Seen = { readonly name: string; readonly begunInTurn: number; readonly turn: number; isFinal: boolean };
type Open = Readonly<{ seen: Seen; after: number; captured: Capture }>;

/** The failures that one run has thrown into its handler. Each is open until the handler goes on, and then final. */
export class SeenFailures {
  readonly #failJob: (error: FinalError) => void;
  readonly #byError = new Map<unknown, Seen>();
  readonly #open: Open[] = [];
  /** The calls that the handler once went on to, from errors that could not be stored whole, with those errors' steps. */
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
    // Now, since the handler may change the error, and would change it again on a resume.
    this.#open.push({ seen, after, captured: capture(error) });
  }

  /** Gives the error to throw again. */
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

  /** The failure that an error is, or has as its cause. */
  behind(error: unknown, depth = 0): Readonly<Seen> | undefined {
    const seen = this.#byError.get(error);
    return seen || !isObject(error) || depth === CAUSES_MAX ? seen : this.behind(error.cause, depth + 1);
  }

  hasOpenBegunBefore(turn: number): boolean {
    return this.#open.some(({ seen }) => seen.begunInTurn < turn);
  }

  /** Makes all open failures final, and gives the reports that record them. */
  finalize(next?: string): Report[] {
    return this.#finalize(this.#open.splice(0), next);
  }

  /**
   * For a handler that has thrown this error. What failed beside a final failure must not run again, since the handler
   * has made up for both. What failed beside the error itself does run again.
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

  /** A handler that leaves its earlier path after such an error may have been misled by what the error lacks. */
  departure(): FinalError | undefined {
    for (const [next, name] of this.#expected) {
      return new FinalError(
        `After "${name}" had failed, the job went on to "${next}", but on resuming it took another path. That error ` +
          "could not be stored whole. Change the handler to tell errors apart by name, code or message, and retry.",
      );
    }
    return undefined;
  }
}
