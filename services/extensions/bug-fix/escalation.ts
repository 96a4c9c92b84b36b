import {
  type Budget,
  budgetFault,
  isUsedUp,
  minus,
  NOTHING,
  plus,
  type Spent,
} from "../../../domain/extensions/bug-fix/budget.ts";
import type { Fix, Round } from "../../../domain/extensions/bug-fix/fix.ts";
import type { Brief } from "../../../domain/extensions/bug-fix/prompts.ts";
import { secretFilesOf } from "../../../domain/extensions/github/connection.ts";
import { FinalError, type JobContext, type NodeHandle } from "../../kernel/public.ts";
import { connectionsIn } from "../github/connections.ts";
import type { Step, Tools } from "../github/steps.ts";
import type { Change, Charge, OpenFixRunner, Work } from "./ports.ts";

/** Recorded when the fix begins, so that a resumed job makes the same decisions. Rungs count from 0. */
export type Plan = Readonly<{ rung: number; models: readonly string[]; budget: Budget }>;

export function fixingOf({ connection: { repository, fixing } }: Tools) {
  if (!fixing) throw new FinalError(`${repository} no longer has an agent. Connect it with "fixing", and retry.`);
  const fault = budgetFault(fixing);
  if (fault) throw new FinalError(`${fault} Connect ${repository} again, and retry.`);
  return fixing;
}

export type Attempt = Readonly<{ outcome: Round["outcome"]; summary: string; reasons: string; change?: Change }>;

/** Tracks a fix's rung on the ladder of models, and what it has spent. A resumed job rebuilds both from its steps. */
export class Escalation {
  readonly rounds: Round[] = [];
  readonly plan: Plan;
  rung: number;
  spent = NOTHING;
  readonly #job: JobContext;
  readonly #step: Step;
  readonly #openFixRunner: OpenFixRunner;
  readonly #record: NodeHandle<Fix>;

  constructor(job: JobContext, step: Step, openFixRunner: OpenFixRunner, record: NodeHandle<Fix>, plan: Plan) {
    this.#job = job;
    this.#step = step;
    this.#openFixRunner = openFixRunner;
    this.#record = record;
    this.plan = plan;
    this.rung = plan.rung;
  }

  /** Moves to the next stronger model. Returns false if there is none. */
  goUp(): boolean {
    if (this.rung + 1 >= this.plan.models.length) return false;
    this.rung++;
    return true;
  }

  /** Runs one round on the current rung. `mayBeAnswered` allows a reply without a change, for a person's finding. */
  async attempt(brief: Brief, parent: string, mayBeAnswered: boolean): Promise<Attempt> {
    const attempt = await this.#attempt(`round ${this.rounds.length + 1}`, brief, parent, mayBeAnswered);
    const { outcome, reasons } = attempt;
    this.rounds.push({ rung: this.rung, model: this.plan.models[this.rung] ?? "", outcome, reasons });
    return attempt;
  }

  async #attempt(round: string, brief: Brief, parent: string, mayBeAnswered: boolean): Promise<Attempt> {
    const stopped = { outcome: "over budget", summary: "", reasons: "Its budget is used up." } as const;
    const work = await this.#paid(`${round}: implement`, (tools) => this.#implement(tools, brief, parent));
    if (!work || isUsedUp(this.plan.budget, this.spent)) return stopped;
    const { summary, change, fault } = work;
    if (!change && !fault && mayBeAnswered) return { outcome: "answered", summary, reasons: summary };
    if (!change) return { outcome: "rejected", summary, reasons: fault ?? "The agent changed nothing." };
    const assessment = await this.#paid(`${round}: review`, async (tools) => {
      const { ladder, reviewer } = fixingOf(tools);
      const stronger = ladder[this.rung + 1] ?? reviewer ?? this.#model(tools);
      const { spent, ...verdict } = await (await this.#openFixRunner()).review(
        stronger,
        brief,
        change,
        this.#job.signal,
      );
      await this.#charge(spent);
      return verdict;
    });
    if (!assessment) return stopped;
    const { isApproved, reasons } = assessment;
    return isApproved ? { outcome: "approved", summary, reasons, change } : { outcome: "rejected", summary, reasons };
  }

  async #implement(tools: Tools, brief: Brief, parent: string): Promise<Work> {
    return (await this.#openFixRunner()).implement({
      key: tools.stepKey,
      brief,
      parent,
      remote: await tools.github.remote(),
      model: this.#model(tools),
      agent: fixingOf(tools),
      secretFiles: (await connectionsIn(tools.mesh)).flatMap(secretFilesOf),
      charge: this.#charge,
      signal: this.#job.signal,
    });
  }

  /** The cost is saved after each model call, so that an interrupted step still counts against the budget. */
  readonly #charge: Charge = async (call) => {
    const { content } = await this.#record.update((fix) => void Object.assign(fix, plus(fix, call)));
    return isUsedUp(this.plan.budget, content);
  };

  async #charged(): Promise<Spent> {
    const { tokens, cost } = (await this.#record.get())?.content ?? NOTHING;
    return { tokens, cost };
  }

  /** Runs the work as a step and records its cost. Returns null if the budget was already used up. */
  async #paid<Result>(name: string, work: (tools: Tools) => Promise<Result>): Promise<Result | null> {
    const { result, total } = await this.#step(name, async (tools) => ({
      result: isUsedUp(this.plan.budget, await this.#charged()) ? null : await work(tools),
      total: await this.#charged(),
    }));
    // This is a separate step, so that a failure here does not repeat the work.
    await this.#job.step(`${name}, paid`, () => this.#job.spend(minus(total, this.spent)));
    this.spent = total;
    return result;
  }

  #model(tools: Tools) {
    const model = fixingOf(tools).ladder[this.rung];
    if (model) return model;
    throw new FinalError(
      `The ladder no longer has a model at position ${this.rung + 1}. Add it back and retry, or cancel this fix.`,
    );
  }
}
