import { z } from "zod";
import { type Fix, FixNode, fixBranch, fixPath } from "../../../domain/extensions/bug-fix/fix.ts";
import { Experience, type Outcome, startingRung, withOutcome } from "../../../domain/extensions/bug-fix/ladder.ts";
import { TRIAGE_PARTITION } from "../../../domain/extensions/github/connection.ts";
import { artifactOf } from "../../../domain/extensions/github/notice.ts";
import { asTitle, quoted } from "../../../domain/extensions/github/text.ts";
import { derivedId, type JobContext } from "../../kernel/public.ts";
import { SUPERSEDED } from "../github/act.ts";
import type { Step } from "../github/steps.ts";
import { type fixInput, lookAt } from "../github/triage-jobs.ts";
import { type Attempt, Escalation, fixingOf } from "./escalation.ts";
import type { OpenFixRunner } from "./ports.ts";

type Input = z.output<typeof fixInput>;

/** The reasons that a fix can stop. All except `superseded` are handed to a person. */
const STOPS = {
  superseded: "The problem has been resolved in another way.",
  exhausted: "The strongest model on the ladder could not fix it.",
  "over budget": "Its budget is used up.",
  overtaken: "Someone else has pushed to its branch.",
} as const;
type Stop = keyof typeof STOPS;
type Ending = Stop | "merged" | "closed";

const redEvent = z.object({ sha: z.string(), text: z.string() });
const findingEvent = z.object({ text: z.string(), place: z.string().optional(), thread: z.int().optional() });

/**
 * One run of a fix's job. It tries stronger models until it has a draft pull request, then responds to checks and
 * reviews until that is merged or closed.
 */
export class FixProcess {
  readonly #job: JobContext;
  readonly #step: Step;
  readonly #openFixRunner: OpenFixRunner;
  readonly #input: Input;
  readonly #record;
  readonly #experience;
  #head: string;
  #pull: number | undefined;
  #findings = 0;

  constructor(job: JobContext, step: Step, openFixRunner: OpenFixRunner, input: Input) {
    const { id, repository, task } = input;
    this.#job = job;
    this.#step = step;
    this.#openFixRunner = openFixRunner;
    this.#input = input;
    this.#head = task.base.sha;
    this.#record = job.mesh.node(FixNode, fixPath(id));
    this.#experience = job.mesh.node(
      Experience,
      `${TRIAGE_PARTITION}/Experience/${repository}/${derivedId(task.area)}`,
    );
  }

  async run(): Promise<Ending> {
    const plan = await this.#step("assign", async (tools) => {
      const { ladder, budget } = fixingOf(tools);
      const outcomes = (await this.#experience.get())?.content.outcomes ?? [];
      return { rung: startingRung(outcomes, ladder.length), models: ladder.map(({ model }) => model), budget };
    });
    const escalation = new Escalation(this.#job, this.#step, this.#openFixRunner, this.#record, plan);
    const first = await this.#attemptFix(escalation, []);
    const ending = typeof first === "string" ? first : await this.#followPull(escalation, await this.#propose(first));
    await this.#conclude(escalation, ending);
    return ending;
  }

  /**
   * Tries stronger models until a change passes review and is pushed. Only the reasons for a rejected change are kept.
   */
  async #attemptFix(escalation: Escalation, given: readonly string[], mayBeAnswered = false): Promise<Attempt | Stop> {
    const { id, task } = this.#input;
    const objections = [...given];
    do {
      const round = `round ${escalation.rounds.length + 1}`;
      if (await this.#isSuperseded(round)) return "superseded";
      const attempt = await escalation.attempt({ task, objections }, this.#head, mayBeAnswered);
      await this.#note(round, { rounds: escalation.rounds });
      const { outcome, change, reasons } = attempt;
      if (outcome === "over budget") return outcome;
      if (outcome === "answered") return attempt;
      if (change) {
        // A round takes a long time, and a merge in the meantime may have deleted the base branch.
        if (await this.#isSuperseded(`${round}: push`)) return "superseded";
        const commit = { branch: fixBranch(id), change, message: `Fix ${asTitle(task.title)}` };
        const pushed = await this.#step(`${round}: push`, async ({ github, stepKey: key }) =>
          (await this.#openFixRunner()).push({ ...commit, key, remote: await github.remote() }),
        );
        if (pushed === null) return "overtaken";
        this.#head = pushed;
        await this.#note(`${round}: push`, { pushed });
        return attempt;
      }
      objections.push(reasons);
    } while (escalation.goUp());
    return "exhausted";
  }

  async #propose({ summary, reasons }: Attempt): Promise<number> {
    const { id, task } = this.#input;
    const cause = task.issue === undefined ? "This fixes a failing check." : `Fixes #${task.issue}.`;
    const text = `${cause} A model wrote it, and says:${quoted(summary)}A model reviewed it, and says:${quoted(reasons)}`;
    const draft = { branch: fixBranch(id), base: task.base.branch, title: `Fix ${asTitle(task.title)}`, text };
    const pull = await this.#step("open draft", ({ github }) => github.openDraft(draft));
    this.#pull = pull;
    await this.#note("open draft", { status: "proposed", pull });
    return pull;
  }

  async #followPull(escalation: Escalation, pull: number): Promise<Ending> {
    const { repository } = this.#input;
    const subject = { kind: "pull", number: pull } as const;
    const artifact = artifactOf(repository, subject);
    await this.#job.own(artifact);
    if (await this.#isSuperseded("open draft")) return "superseded";
    // Checks may have ended before the draft had an owner, or before its latest push was on record.
    const report = (when: string) =>
      this.#step(`${when}: report`, ({ mesh, stepKey }) => lookAt(mesh, repository, subject, stepKey));
    await report("open draft");
    for (let nth = 1; ; nth++) {
      const { id, type, data } = await this.#job.nextEvent(`event ${nth}`, artifact);
      if (type === "merged") return type;
      if (type === "closed") return (await this.#isSuperseded("closing")) ? "superseded" : type;
      const stop =
        type === "red"
          ? await this.#onRed(escalation, data)
          : type === "finding" && (await this.#onFinding(escalation, pull, id, data));
      if (stop) return stop;
      if (type === "red") await report(`event ${nth}`);
    }
  }

  /** A failed check counts as a rejection, unless it ran on an earlier commit. */
  async #onRed(escalation: Escalation, data: unknown): Promise<Stop | undefined> {
    const { sha, text } = redEvent.parse(data);
    if (sha !== this.#head) return undefined;
    const fixed = escalation.goUp() ? await this.#attemptFix(escalation, [text]) : "exhausted";
    return typeof fixed === "string" ? fixed : undefined;
  }

  async #onFinding(escalation: Escalation, pull: number, id: string, data: unknown): Promise<Stop | undefined> {
    const { text, place = "the whole change", thread } = findingEvent.parse(data);
    this.#findings++;
    // People can push to the branch too, for example by accepting a suggestion.
    const head = await this.#step(`${id}: look`, async ({ github }) => {
      const found = await github.pull(pull);
      return found?.state === "open" ? found.head.sha : null;
    });
    if (head === null) return undefined;
    this.#head = head;
    const fixed = await this.#attemptFix(escalation, [`A reviewer says of ${place}: ${text}`], true);
    if (typeof fixed === "string") return fixed;
    const done = fixed.change ? `Changed in ${this.#head}.` : "Nothing was changed.";
    const reply = { key: id, text: `${done} The model says:${quoted(fixed.summary)}` };
    await this.#step(`${id}: reply`, ({ github }) => github.comment(pull, reply, thread));
    return undefined;
  }

  async #conclude(escalation: Escalation, ending: Ending): Promise<void> {
    if (ending === "merged" || ending === "closed" || ending === "exhausted") {
      const { id: fix } = this.#input;
      await this.#learn({
        fix,
        began: escalation.plan.rung,
        reached: escalation.rung,
        ending,
        findings: this.#findings,
      });
    }
    if (ending === "merged" || ending === "closed") return this.#note("end", { status: ending });
    if (ending !== "superseded") return this.#handOver(escalation, STOPS[ending]);
    const pull = this.#pull;
    if (pull !== undefined) await this.#step("close", ({ github }) => github.close(pull, SUPERSEDED));
    await this.#note("end", { status: "closed" });
  }

  /** Until the person has answered, triage begins no other fix for the same subject. */
  async #handOver({ rounds, spent }: Escalation, why: string): Promise<void> {
    const { repository, task } = this.#input;
    await this.#note("end", { status: "handed over" });
    const to = await this.#step("hand over", async ({ github, connection }) => {
      const number = this.#pull ?? task.issue;
      const post = { key: this.#job.path, text: `Heddle has handed this to the maintainer. ${why}` };
      if (number !== undefined) await github.comment(number, post);
      return connection.maintainer;
    });
    const question = [
      `The fix of "${task.title}" in ${repository} needs a person. ${why} It took ${spent.tokens} tokens.`,
      ...rounds.map(({ model, outcome, reasons }) => `${model}, ${outcome}: ${reasons}`).slice(-5),
      "What was done about it?",
    ].join("\n\n");
    await this.#job.ask("person", { to, question, answer: z.string() });
  }

  #learn(outcome: Outcome): Promise<void> {
    return this.#job.step("learn", async () => {
      await this.#experience.createIfAbsent({ area: this.#input.task.area, outcomes: [] });
      await this.#experience.update(({ area, outcomes }) => ({ area, outcomes: withOutcome(outcomes, outcome) }));
    });
  }

  #isSuperseded(when: string): Promise<boolean> {
    return this.#job.step(
      `${when}: is superseded`,
      async () => (await this.#record.get())?.content.isSuperseded === true,
    );
  }

  #note(when: string, news: Partial<Fix>): Promise<void> {
    return this.#job.step(`${when}: note`, async () => void (await this.#record.mergePatch(news)));
  }
}
