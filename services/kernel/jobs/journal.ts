import type { Job } from "../../../domain/kernel/job/job.ts";
import type { StepFailure } from "../../../domain/kernel/job/step-failure.ts";
import { isOwnWait, subjectOfWait } from "../../../domain/kernel/job/wait.ts";
import { isObject, type Json } from "../../../domain/kernel/json.ts";
import type { Place } from "./sequencer.ts";

export type Stored = Readonly<{ place: Place } & ({ result: Json | undefined } | { failure: StepFailure })>;

/** The place of calls whose success is not recorded, such as a spawn. They settle before all others, in call order. */
export const AT_ONCE: Place = { after: -1, rank: 0 };

/** The place of a result that is looked up after an internal wait. It is ordered as if the wait had returned it. */
export const behindWait = (index: number): Place => ({ after: index + 1, rank: 0 });

const placeOfStep = (index: number): Place => ({ after: index, rank: Number.POSITIVE_INFINITY });

/** A handler's own step may have a name like an internal wait's, such as `deploy@2`, so the result must fit too. */
const isInternal = (name: string, stored: Stored): boolean =>
  isOwnWait(name) &&
  "result" in stored &&
  (stored.result === null || (isObject(stored.result) && "index" in stored.result));

/** The outcomes that earlier runs of a job have recorded, and the places of those that this run adds. */
export class Journal {
  readonly #job: Job;
  /**
   * The outcomes by name. A handler may retry a failed call, so a name has its failures and then at most one result.
   */
  readonly #stored = new Map<string, Stored[]>();
  readonly #lastWaits = new Map<string, number>();
  #stepCount: number;
  #failureCount: number;
  #toRetrace = 0;

  constructor(job: Job) {
    const { steps, failures = [] } = job;
    this.#job = job;
    this.#stepCount = steps.length;
    this.#failureCount = failures.length;
    for (const [index, failure] of failures.entries()) {
      const { name, after } = failure;
      this.#add(name, { failure, place: after === AT_ONCE.after ? AT_ONCE : { after, rank: index + 1 } });
    }
    for (const [index, { name, result, after }] of steps.entries()) {
      const stored = { result, place: after === undefined ? placeOfStep(index) : behindWait(after - 1) };
      this.#add(name, stored);
      const subject = subjectOfWait(name);
      if (subject !== undefined && isInternal(name, stored)) this.#lastWaits.set(subject, index);
    }
  }

  /** True while a resumed handler replays recorded calls. An earlier run already wrote their logs and progress. */
  get isRetracing(): boolean {
    return this.#toRetrace > 0;
  }

  /** Removes and returns the stored outcome for the handler's next call with this name. */
  take(name: string): Stored | undefined {
    const stored = this.#stored.get(name)?.shift();
    if (stored && !isInternal(name, stored)) this.#toRetrace--;
    return stored;
  }

  stopRetracing(): void {
    this.#toRetrace = 0;
  }

  /** Returns the index of the step that ended the job's last wait on this subject, unless a newer wait is open. */
  lastWaitOn(subject: string): number | undefined {
    return this.#job.waits?.some(({ name }) => subjectOfWait(name) === subject)
      ? undefined
      : this.#lastWaits.get(subject);
  }

  /** Returns the place of a step that this run has just recorded. */
  recorded(index: number): Place {
    this.#stepCount = Math.max(this.#stepCount, index + 1);
    return placeOfStep(index);
  }

  /** Returns the place of a failure that has just happened. */
  failed(): Place {
    return { after: this.#stepCount, rank: ++this.#failureCount };
  }

  #add(name: string, stored: Stored): void {
    if (!isInternal(name, stored)) this.#toRetrace++;
    const earlier = this.#stored.get(name);
    if (earlier) earlier.push(stored);
    else this.#stored.set(name, [stored]);
  }
}
