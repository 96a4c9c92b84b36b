import { hasCode } from "../../../domain/kernel/errors.ts";
import type { Report } from "../../../domain/kernel/job/decider.ts";
import type { StepFailure } from "../../../domain/kernel/job/step-failure.ts";
import type { Wait, WaitOutcome } from "../../../domain/kernel/job/wait.ts";
import type { Json } from "../../../domain/kernel/json.ts";
import { asJson, copyOf, FinalError, final, forever } from "./failures.ts";
import { AT_ONCE, behindWait, Journal, type Stored } from "./journal.ts";
import { OpenWaits } from "./open-waits.ts";
import type { RunningJob } from "./running-job.ts";
import { SeenFailures } from "./seen-failures.ts";
import { afterReactions, type Place, Sequencer } from "./sequencer.ts";
import { asWorkOf, enclosingStep } from "./step-work.ts";

/** A call of a step, wait or child. An inner call comes from a running step, which cannot finish without it. */
type Call = Readonly<{ name: string; turn: number; isInner: boolean }>;

type Outcome<Result> =
  | Readonly<{ result: Result }>
  | Readonly<{ error: unknown; after: number }>
  | Readonly<{ failure: StepFailure }>
  /** Heddle could not determine the call's outcome, for example in an outage. The handler must not act on this. */
  | Readonly<{ internalError: unknown }>;

type Awaiting = Readonly<{ wait: Wait }>;

export type Lookup<Result> = Readonly<{
  /** Returns the result, or a wait after which to look again. That wait is named `SUBJECT@REVISION`. */
  look(): Promise<Readonly<{ result: Result }> | Awaiting>;
  /** The `SUBJECT` in the names of the waits. Default: the step's name. */
  subject?: string;
  /** Reads the result again on replay. Provide it if the source never changes, so that no copy need be stored. */
  reread?(): Promise<Result>;
}>;

const isOutage = (error: unknown): boolean =>
  ["Unavailable", "UnknownOutcome", "Closed"].some((code) => hasCode(error, code));

/** Runs the steps, waits and children of one run. Every resume replays the outcomes that the handler got here. */
export class Calls {
  readonly journal: Journal;
  readonly waits: OpenWaits;
  readonly failures = new SeenFailures((error) => this.#invocation.fail(error));
  readonly #invocation: RunningJob;
  readonly #sequencer = new Sequencer();
  readonly #names = new Set<string>();
  #turn = 0;
  #runningSteps = 0;
  #isHandlersTurn = false;
  #finalizing: Promise<unknown> | undefined;

  constructor(invocation: RunningJob) {
    this.#invocation = invocation;
    this.journal = new Journal(invocation.job);
    this.waits = new OpenWaits(invocation, this.journal, this.#sequencer);
  }

  get hasRunningSteps(): boolean {
    return this.#runningSteps > 0;
  }

  async step<Result>(name: string, work: () => Result | Promise<Result>): Promise<Result> {
    const call = this.#begin(name);
    const stored = this.journal.take(name);
    if (stored) return this.#replay(call, stored);
    this.journal.stopRetracing();
    // Record caught failures before the work begins, so that after a crash the handler replays the same path.
    if (this.#prepareNewCall(call)) await this.#finalizing;
    if (!this.#mayBegin(call)) return forever();
    if (!call.isInner && this.#invocation.holdsBack()) {
      this.waits.postponeDeadlines(call.turn);
      return forever();
    }
    return this.#deliver(call, await this.#invocation.keepRunning(() => this.#run(call, work)));
  }

  /** Runs a step whose result is produced elsewhere, such as by a child job, and waits until it is ready. */
  async stepWhenReady<Result>(name: string, lookup: Lookup<Result>): Promise<Result> {
    this.refuseInsideStep(name);
    const call = this.#begin(name);
    const stored = this.journal.take(name);
    if (stored) return this.#replay(call, stored, lookup.reread);
    this.#prepareNewCall(call);
    for (let waitIndex = this.journal.lastWaitOn(lookup.subject ?? name); this.#mayBegin(call); ) {
      const place = waitIndex === undefined ? undefined : behindWait(waitIndex);
      const found = await this.#invocation.keepRunning(() => {
        const looked = this.#runLookup(call, lookup, place);
        return place ? this.#sequencer.pass(place, looked) : looked;
      });
      if (!("wait" in found)) return this.#deliver(call, found);
      waitIndex = (await this.waits.open(found.wait, call.turn)).index;
    }
    return forever();
  }

  /** `prepare` runs on every resume, so that it can check the job's rights. */
  async wait(name: string, prepare: () => Promise<Wait>): Promise<WaitOutcome> {
    this.refuseInsideStep(name);
    const call = this.#begin(name);
    const stored = this.journal.take(name);
    if (stored) return this.#replay(call, stored, (result) => prepare().then(() => result as WaitOutcome));
    const isResumed = this.#invocation.job.waits?.some((wait) => wait.name === name);
    const { outcome } = await this.waits.open(await this.#runUnrecorded(call, prepare, isResumed), call.turn);
    return this.#deliver(call, { result: copyOf<WaitOutcome>(outcome as Json) });
  }

  /** Runs work that is safe to repeat on every resume, so only its failure is recorded. */
  async repeatable<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const call = this.#begin(name);
    const stored = this.journal.take(name);
    return stored && "failure" in stored ? this.#replay(call, stored) : this.#runUnrecorded(call, work);
  }

  /**
   * Throws if called inside a step. A job cannot park while a step runs, so a wait there would hold its slot, and a
   * host shutdown would repeat the step.
   */
  refuseInsideStep(wait: string): void {
    const step = enclosingStep(this);
    if (step === undefined) return;
    throw new FinalError(
      `The step "${step}" waits for "${wait}", but a job cannot wait inside a step. ` +
        "Wait in the handler, and put the work before and after the wait in steps of their own.",
    );
  }

  /** Records the failures that the handler has seen so far, which makes them final. */
  finalize(next?: string): void {
    this.#record(this.failures.finalize(next));
  }

  /** Records the failures that become final even though the handler has thrown. Call it once all steps have ended. */
  finalizeBesideFinal(thrown: unknown): void {
    this.#record(this.failures.finalizeBesideFinal(thrown));
  }

  #record(reports: readonly Report[]): void {
    if (reports.length === 0) return;
    const invocation = this.#invocation;
    this.#finalizing = invocation.keepRunning(() => Promise.all(reports.map((report) => invocation.record(report))));
  }

  #begin(name: string): Call {
    if (this.#names.has(name)) throw new FinalError(`The name "${name}" is used twice in one job. Use unique names.`);
    this.#names.add(name);
    this.failures.called(name);
    if (this.#runningSteps === 0) this.#beginHandlersTurn();
    return { name, turn: this.#turn, isInner: !this.#isHandlersTurn };
  }

  /** A handler makes its calls in reaction to an outcome. Calls made at any other time are treated as inner calls. */
  #beginHandlersTurn(): void {
    if (this.#isHandlersTurn) return;
    this.#isHandlersTurn = true;
    afterReactions(() => {
      this.#isHandlersTurn = false;
    });
  }

  /**
   * Prepares for a call that is not a replay: fails the job if its replay has diverged, and makes the failures seen so
   * far final. Returns whether this run has had any failure to record.
   */
  #prepareNewCall({ name, isInner }: Call): boolean {
    const departure = this.failures.departure();
    if (departure) this.#invocation.fail(departure);
    if (!this.#invocation.isClosing) this.finalize(isInner ? undefined : name);
    return this.#finalizing !== undefined;
  }

  #mayBegin({ isInner }: Call): boolean {
    return !(isInner ? this.#invocation.isOver : this.#invocation.isClosing);
  }

  async #run<Result>(call: Call, work: () => Result | Promise<Result>): Promise<Outcome<Result>> {
    this.#runningSteps++;
    try {
      const returned = await asWorkOf(this, call.name, () => this.#outsideHandlersTurn(work));
      const { result, place } = await this.#complete<Result>(call, returned);
      return this.#sequencer.pass(place, { result });
    } catch (error) {
      return this.#sequenceFailure(error);
    } finally {
      this.#runningSteps--;
    }
  }

  #outsideHandlersTurn<Value>(work: () => Value): Value {
    const wasHandlersTurn = this.#isHandlersTurn;
    this.#isHandlersTurn = false;
    try {
      return work();
    } finally {
      this.#isHandlersTurn = wasHandlersTurn;
    }
  }

  async #complete<Result>({ name, turn }: Call, returned: unknown, after?: number) {
    const result = final(() => asJson(returned, `The result of step "${name}"`));
    // A call from an earlier turn may have failed while this step ran. Record that failure first.
    if (!this.#invocation.isClosing && this.failures.hasOpenBegunBefore(turn)) this.finalize();
    const { head } = await this.#invocation.record({ type: "CompleteStep", name, result, after });
    return { result: copyOf<Result>(result), place: this.journal.recorded((head.state?.steps.length ?? 0) - 1) };
  }

  #sequenceFailure(error: unknown): Promise<Outcome<never>> {
    const place = this.journal.failed();
    return this.#sequencer.pass(place, { error, after: place.after });
  }

  /** Runs a lookup once. Unless it already has a place (`held`), its outcome is sequenced like a step's. */
  async #runLookup<Result>(call: Call, lookup: Lookup<Result>, held?: Place): Promise<Outcome<Result> | Awaiting> {
    try {
      await this.#finalizing;
      const found = await lookup.look();
      if ("wait" in found) return found;
      this.journal.stopRetracing();
      const { result, place } = await this.#complete<Result>(
        call,
        lookup.reread ? undefined : found.result,
        held?.after,
      );
      const outcome = lookup.reread ? found : { result };
      return held ? outcome : this.#sequencer.pass(place, outcome);
    } catch (error) {
      if (isOutage(error)) return { internalError: error };
      return held ? { error, after: held.after } : this.#sequenceFailure(error);
    }
  }

  async #runUnrecorded<Result>(call: Call, work: () => Promise<Result>, hasSucceededBefore = false): Promise<Result> {
    const isFinalizing = this.#prepareNewCall(call);
    if (!this.#mayBegin(call)) return forever();
    const outcome = (isFinalizing ? Promise.resolve(this.#finalizing).then(work) : work()).then(
      (result): Outcome<Result> => ({ result }),
      (error) => (hasSucceededBefore || isOutage(error) ? { internalError: error } : { error, after: AT_ONCE.after }),
    );
    return this.#deliver(call, await this.#invocation.keepRunning(() => this.#sequencer.pass(AT_ONCE, outcome)));
  }

  async #replay<Result>(call: Call, stored: Stored, refresh?: (result: unknown) => Promise<Result>): Promise<Result> {
    const outcome: Outcome<Result> | Promise<Outcome<Result>> =
      "failure" in stored
        ? stored
        : (refresh?.(copyOf(stored.result)).then(
            (result) => ({ result }),
            (internalError) => ({ internalError }),
          ) ?? { result: copyOf<Result>(stored.result) });
    return this.#deliver(call, await this.#invocation.keepRunning(() => this.#sequencer.pass(stored.place, outcome)));
  }

  #deliver<Result>({ name, turn, isInner }: Call, outcome: Outcome<Result>): Result | Promise<never> {
    if (this.#invocation.isOver) return forever();
    if (!isInner) this.#beginHandlersTurn();
    this.#turn++;
    if ("result" in outcome) return outcome.result;
    this.#names.delete(name); // The handler may try it again.
    if ("failure" in outcome) throw this.failures.addStored(outcome.failure, this.#turn);
    if ("error" in outcome) {
      this.failures.add(name, outcome.error, outcome.after, turn, this.#turn);
      throw outcome.error;
    }
    if (isInner) throw outcome.internalError;
    this.#invocation.fail(outcome.internalError);
    return forever();
  }
}
