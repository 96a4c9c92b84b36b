// Runs a program as a job, and records the side effects of its steps.
import { z } from "zod";
import type { JobContext } from "../../../services/kernel/jobs/context.ts";
import { defineJob } from "../../../services/kernel/jobs/definition.ts";
import { FinalError } from "../../../services/kernel/jobs/failures.ts";
import type { Machine } from "../../simulation/machine.ts";
import { ATTEMPTS_MAX, effectOf } from "./model.ts";
import type { Program, Statement, Step } from "./programs.ts";

/** A run is settled once the handler has its result, or has started another step in reaction to its failure. */
type StepRun = { effect: string; fails: boolean; isSeen: boolean; isSettled: boolean; mayRepeat: boolean };

export class StepRecorder {
  readonly effects: string[] = [];
  /** The latest outcome that the handler saw for each race and each `Promise.all`. */
  readonly choices = new Map<string, string>();
  /** The children that have failed, by id, and their paths. */
  readonly failedChildren = new Map<string, string>();
  /** The children whose parent has acted on their failure. They succeed if they are retried. */
  readonly retriable = new Set<string>();
  readonly #runs = new Map<string, StepRun[]>();
  #ofThisHost: StepRun[] = [];

  /**
   * Counts a run, unless it repeats one that a crash interrupted. The repeat ends as the interrupted run would have.
   */
  begin({ id, failures }: Step, seen: readonly string[]): StepRun {
    const earlier = this.#runs.get(id) ?? [];
    const effect = effectOf(id, seen);
    if (earlier.at(-1)?.mayRepeat && earlier.at(-1).effect === effect) earlier.pop();
    else this.effects.push(effect);
    const run = { effect, fails: earlier.length < failures, isSeen: false, isSettled: false, mayRepeat: false };
    this.#runs.set(id, [...earlier, run]);
    this.#ofThisHost.push(run);
    for (const [other, runs] of this.#runs) {
      const last = runs.at(-1);
      if (last.fails && last.isSeen && seen.includes(`${other} failed`)) last.isSettled = true;
    }
    for (const child of this.failedChildren.keys()) if (seen.includes(`${child} failed`)) this.retriable.add(child);
    return run;
  }

  hostEnded(hasCrashed: boolean): void {
    for (const run of this.#ofThisHost) run.mayRepeat = hasCrashed && !run.isSettled;
    this.#ofThisHost = [];
  }
}

class Declined extends Error {}

/** Some steps throw a user-defined class, which the log cannot store completely. */
const errorClassOf = ({ isFatal, ms }: Step) => (isFatal ? FinalError : [Error, Declined][ms % 2]);

/** Identifies a failure by its code and its message, so that losing either gives a different name. */
function nameOf({ code, message }): string {
  const id = /(\w+) is declined\./.exec(message)?.[1];
  return code === `E_${id}` || (code === "JobFailed" && id?.startsWith("child")) ? id : `${code}: ${message}`;
}

export const endingOf = (failure): string => `${nameOf(failure)} failed`;

export function defineJobs(program: Program, recorder: StepRecorder, machine: Machine) {
  const retrying = (name: string) =>
    defineJob(name).retries({ attemptsMax: ATTEMPTS_MAX, firstDelayMs: 20, delayMaxMs: 20 });
  const child = retrying("child")
    .input(z.object({ id: z.string(), ms: z.number(), fails: z.boolean() }))
    .run(async (job, { id, ms, fails }) => {
      await job.sleep("work", ms);
      if (!fails || recorder.retriable.has(id)) return;
      recorder.failedChildren.set(id, job.path);
      throw new FinalError(`${id} is declined.`);
    });

  async function runStep(job: JobContext, step: Step, seen: readonly string[]): Promise<void> {
    const before = [...seen];
    let run: StepRun | undefined;
    try {
      await job.step(step.id, async ({ signal }) => {
        run = recorder.begin(step, before);
        await machine.pause(step.ms);
        signal.throwIfAborted();
        if (!run.fails) return;
        throw Object.assign(new (errorClassOf(step))(`${step.id} is declined.`), {
          code: `E_${step.id}`,
        });
      });
    } finally {
      if (run) Object.assign(run, { isSeen: true, isSettled: !run.fails });
    }
  }

  async function run(job: JobContext, statements: Program, seen: string[]): Promise<void> {
    for (const statement of statements) await runOne(job, statement, seen);
  }

  async function runOne(job: JobContext, one: Statement, seen: string[]): Promise<unknown> {
    switch (one.kind) {
      case "step":
        return runStep(job, one, seen);
      case "sleep":
        return job.sleep(one.id, one.ms);
      case "signal":
        return job.waitForAny(one.id, [{ signal: one.id }]);
      case "node":
        return job.waitForAny(one.id, [{ node: `default/${one.id}`, matches: { isOn: true } }]);
      case "child":
        return (await job.spawn(one.id, child, { id: one.id, ms: one.ms, fails: one.fails })).result();
      case "try":
        return run(job, one.body, seen).catch(async (error) => {
          seen.push(endingOf(error));
          await run(job, one.recovery, seen);
          if (one.rethrows) throw error;
        });
      case "insist":
        for (let nth = 0; ; nth++) {
          const error = await runStep(job, one.step, seen).catch((thrown) => thrown);
          if (!error) return undefined;
          seen.push(endingOf(error));
          if (one.pauses) await job.sleep(`${one.step.id} pause ${nth}`, 100);
        }
      case "together":
        return Promise.all(one.steps.map((step) => runStep(job, step, seen))).catch((error) => {
          recorder.choices.set(one.id, nameOf(error));
          throw error;
        });
      case "branches": {
        const views = one.branches.map(() => [...seen]);
        await Promise.all(one.branches.map((branch, nth) => run(job, branch, views[nth])));
        return seen.push(...views.flatMap((view) => view.slice(seen.length)));
      }
      case "race": {
        const winner = await Promise.race(one.runners.map((runner) => runOne(job, runner, seen).then(() => runner.id)));
        recorder.choices.set(one.id, winner);
        return seen.push(`${winner} won`);
      }
    }
  }

  const main = retrying("main").run(async (job) => {
    const seen: string[] = [];
    await run(job, program, seen);
    return `saw ${seen.join(", ")}`;
  });
  return [main, child];
}
