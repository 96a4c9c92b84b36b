import { type Budget, isUsedUp, NOTHING, plus, type Spent } from "../../domain/bug-fix/budget.ts";
import type { Round } from "../../domain/bug-fix/fix.ts";
import type { Brief } from "../../domain/bug-fix/prompts.ts";
import type { Step, Tools } from "../github/steps.ts";
import { FinalError, type JobContext } from "../public.ts";
import type { Change, OpenWorkshop, Work } from "./ports.ts";

/** Fixed when the process begins, so that a resumed one takes the same turns. Rungs count from 0. */
export type Plan = Readonly<{ rung: number; models: readonly string[]; budget: Budget }>;

export function fixingOf({ connection }: Tools) {
  if (connection.fixing) return connection.fixing;
  throw new FinalError(`${connection.repository} has no agent any more. Connect it with "fixing", and retry.`);
}

export type Attempt = Readonly<{ outcome: Round["outcome"]; summary: string; reasons: string; change?: Change }>;

/** A process's place on the ladder, and what it has spent. A resumed job rebuilds both from its steps. */
export class Climb {
  readonly rounds: Round[] = [];
  readonly plan: Plan;
  rung: number;
  spent = NOTHING;
  readonly #job: JobContext;
  readonly #step: Step;
  readonly #openWorkshop: OpenWorkshop;

  constructor(job: JobContext, step: Step, openWorkshop: OpenWorkshop, plan: Plan) {
    this.#job = job;
    this.#step = step;
    this.#openWorkshop = openWorkshop;
    this.plan = plan;
    this.rung = plan.rung;
  }

  /** False at the top. */
  goUp(): boolean {
    if (this.rung + 1 >= this.plan.models.length) return false;
    this.rung++;
    return true;
  }

  /** One round on the present rung. Only a person's finding `mayBeAnswered` in words alone. */
  async attempt(brief: Brief, parent: string, mayBeAnswered: boolean): Promise<Attempt> {
    const attempt = await this.#attempt(`round ${this.rounds.length + 1}`, brief, parent, mayBeAnswered);
    const { outcome, reasons } = attempt;
    this.rounds.push({ rung: this.rung, model: this.plan.models[this.rung] ?? "", outcome, reasons });
    return attempt;
  }

  async #attempt(round: string, brief: Brief, parent: string, mayBeAnswered: boolean): Promise<Attempt> {
    const stopped = { outcome: "over budget", summary: "", reasons: "Its budget is used up." } as const;
    if (this.#isOverBudget) return stopped;
    const { summary, change, fault } = await this.#paid(`${round}: implement`, (tools) =>
      this.#implement(tools, brief, parent),
    );
    if (this.#isOverBudget) return stopped;
    if (!change && !fault && mayBeAnswered) return { outcome: "answered", summary, reasons: summary };
    if (!change) return { outcome: "rejected", summary, reasons: fault ?? "The agent changed nothing." };
    const { isApproved, reasons } = await this.#paid(`${round}: review`, async (tools) => {
      const { ladder, reviewer } = fixingOf(tools);
      const stronger = ladder[this.rung + 1] ?? reviewer ?? this.#model(tools);
      return (await this.#openWorkshop()).review(stronger, brief, change, this.#job.signal);
    });
    return isApproved ? { outcome: "approved", summary, reasons, change } : { outcome: "rejected", summary, reasons };
  }

  async #implement(tools: Tools, brief: Brief, parent: string): Promise<Work> {
    return (await this.#openWorkshop()).implement({
      key: tools.stepKey,
      brief,
      parent,
      remote: await tools.github.remote(),
      model: this.#model(tools),
      agent: fixingOf(tools),
      budget: this.plan.budget,
      spentBefore: this.spent,
      signal: this.#job.signal,
    });
  }

  async #paid<Result extends { spent: Spent }>(name: string, work: (tools: Tools) => Promise<Result>): Promise<Result> {
    const result = await this.#step(name, work);
    // Apart from the work, which must not run again because this write failed.
    await this.#job.step(`${name}, paid`, () => this.#job.spend(result.spent));
    this.spent = plus(this.spent, result.spent);
    return result;
  }

  #model(tools: Tools) {
    const model = fixingOf(tools).ladder[this.rung];
    if (model) return model;
    throw new FinalError(`The ladder has lost its rung ${this.rung + 1}. Put it back and retry, or cancel this fix.`);
  }

  get #isOverBudget(): boolean {
    return isUsedUp(this.plan.budget, this.spent);
  }
}
