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

/** An inner call is made by the work of a running step, which cannot finish without it. */
type Call = Readonly<{ name: string; turn: number; isInner: boolean }>;

type Outcome<Result> =
  | Readonly<{ result: Result }>
  | Readonly<{ error: unknown; after: number }>
  | Readonly<{ failure: StepFailure }>
  /** Heddle could not find out what to give the handler. That is no outcome, and the handler must not act on it. */
  | Readonly<{ mishap: unknown }>;

type Awaiting = Readonly<{ wait: Wait }>;

export type Lookup<Result> = Readonly<{
  /** Gives the result, or the wait after which to look again. That wait is named `SUBJECT@REVISION`. */
  look(): Promise<Readonly<{ result: Result }> | Awaiting>;
  /** Default: the step's name. */
  subject?: string;
  /** For a result that never changes where it lies, and so need not be stored again. */
  reread?(): Promise<Result>;
}>;

const isOutage = (error: unknown): boolean =>
  ["Unavailable", "UnknownOutcome", "Closed"].some((code) => hasCode(error, code));

/** The steps, waits and children of one run. What the handler is given here, it is given again on every resume. */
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
    // Before the work begins: if a crash cuts it short, the resumed handler must come this way again.
    if (this.#goOn(call)) await this.#finalizing;
    if (!this.#mayBegin(call)) return forever();
    if (!call.isInner && this.#invocation.holdsBack()) {
      this.waits.postponeDeadlines(call.turn);
      return forever();
    }
    return this.#give(call, await this.#invocation.keepRunning(() => this.#run(call, work)));
  }

  /** A step whose result lies elsewhere. */
  async stepWhenReady<Result>(name: string, lookup: Lookup<Result>): Promise<Result> {
    this.refuseInsideStep(name);
    const call = this.#begin(name);
    const stored = this.journal.take(name);
    if (stored) return this.#replay(call, stored, lookup.reread);
    this.#goOn(call);
    for (let waitIndex = this.journal.lastWaitOn(lookup.subject ?? name); this.#mayBegin(call); ) {
      const place = waitIndex === undefined ? undefined : behindWait(waitIndex);
      const found = await this.#invocation.keepRunning(() => {
        const looked = this.#look(call, lookup, place);
        return place ? this.#sequencer.pass(place, looked) : looked;
      });
      if (!("wait" in found)) return this.#give(call, found);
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
    const { outcome } = await this.waits.open(await this.#atOnce(call, prepare, isResumed), call.turn);
    return this.#give(call, { result: copyOf<WaitOutcome>(outcome as Json) });
  }

  /** Work that is safe to repeat on every resume, so that only its failure needs a record. */
  async repeatable<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const call = this.#begin(name);
    const stored = this.journal.take(name);
    return stored && "failure" in stored ? this.#replay(call, stored) : this.#atOnce(call, work);
  }

  /** A job cannot park while a step runs, so such a wait would hold its slot, and a stop would repeat the step. */
  refuseInsideStep(wait: string): void {
    const step = enclosingStep(this);
    if (step === undefined) return;
    throw new FinalError(
      `The step "${step}" waits for "${wait}", but a job cannot wait inside a step. ` +
        "Wait in the handler, and put the work before and after the wait in steps of their own.",
    );
  }

  /** Records the failures that the handler has seen so far. */
  finalize(next?: string): void {
    this.#record(this.failures.finalize(next));
  }

  /** Records those that stay final although the handler has thrown. Call it once all steps have ended. */
  finalizeBesideFinal(thrown: unknown): void {
    this.#record(this.failures.finalizeBesideFinal(thrown));
  }

  #record(reports: readonly Report[]): void {
    if (reports.length === 0) return;
    const invocation = this.#invocation;
    this.#finalizing = invocation.keepRunning(() => Promise.all(reports.map((report) => invocation.record(report))));
  }

  #begin(name: string): Call {
    if (this.#names.has(name)) throw new FinalError(`The name "${name}" is used twice in one job. Each needs its own.`);
    this.#names.add(name);
    this.failures.called(name);
    if (this.#runningSteps === 0) this.#beginHandlersTurn();
    return { name, turn: this.#turn, isInner: !this.#isHandlersTurn };
  }

  /** A handler makes its calls as it reacts to an outcome. Those that come at other times are taken for a step's. */
  #beginHandlersTurn(): void {
    if (this.#isHandlersTurn) return;
    this.#isHandlersTurn = true;
    afterReactions(() => {
      this.#isHandlersTurn = false;
    });
  }

  /** The handler begins something new. Tells whether any failure has had to be recorded for that. */
  #goOn({ name, isInner }: Call): boolean {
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
      const returned = await asWorkOf(this, call.name, () => this.#asInner(work));
      const { result, place } = await this.#complete<Result>(call, returned);
      return this.#sequencer.pass(place, { result });
    } catch (error) {
      return this.#failNow(error);
    } finally {
      this.#runningSteps--;
    }
  }

  #asInner<Value>(work: () => Value): Value {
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
    // Something that was begun earlier may have failed while this ran.
    if (!this.#invocation.isClosing && this.failures.hasOpenBegunBefore(turn)) this.finalize();
    const { head } = await this.#invocation.record({ type: "CompleteStep", name, result, after });
    return { result: copyOf<Result>(result), place: this.journal.recorded((head.state?.steps.length ?? 0) - 1) };
  }

  #failNow(error: unknown): Promise<Outcome<never>> {
    const place = this.journal.failed();
    return this.#sequencer.pass(place, { error, after: place.after });
  }

  /** Without a place that it holds already, the outcome takes its turn like a step's. */
  async #look<Result>(call: Call, lookup: Lookup<Result>, held?: Place): Promise<Outcome<Result> | Awaiting> {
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
      if (isOutage(error)) return { mishap: error };
      return held ? { error, after: held.after } : this.#failNow(error);
    }
  }

  async #atOnce<Result>(call: Call, work: () => Promise<Result>, hasSucceededBefore = false): Promise<Result> {
    const isFinalizing = this.#goOn(call);
    if (!this.#mayBegin(call)) return forever();
    const outcome = (isFinalizing ? Promise.resolve(this.#finalizing).then(work) : work()).then(
      (result): Outcome<Result> => ({ result }),
      (error) => (hasSucceededBefore || isOutage(error) ? { mishap: error } : { error, after: AT_ONCE.after }),
    );
    return this.#give(call, await this.#invocation.keepRunning(() => this.#sequencer.pass(AT_ONCE, outcome)));
  }

  async #replay<Result>(call: Call, stored: Stored, refresh?: (result: unknown) => Promise<Result>): Promise<Result> {
    const outcome: Outcome<Result> | Promise<Outcome<Result>> =
      "failure" in stored
        ? stored
        : (refresh?.(copyOf(stored.result)).then(
            (result) => ({ result }),
            (mishap) => ({ mishap }),
          ) ?? { result: copyOf<Result>(stored.result) });
    return this.#give(call, await this.#invocation.keepRunning(() => this.#sequencer.pass(stored.place, outcome)));
  }

  #give<Result>({ name, turn, isInner }: Call, outcome: Outcome<Result>): Result | Promise<never> {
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
    if (isInner) throw outcome.mishap;
    this.#invocation.fail(outcome.mishap);
    return forever();
  }
}
