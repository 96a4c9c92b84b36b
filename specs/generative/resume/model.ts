// A model of what a program should do. It knows nothing about logs, parking or hosts.
import type { Program, Statement, Step } from "./programs.ts";

export const ATTEMPTS_MAX = 40;

/** An effect is one run of a step, with everything that its branch had seen by then. */
export type Verdict = Readonly<{ ending: string; effects: readonly string[]; attempts: number }>;

/** Tells the model who won a race, or which of several steps failed first, because that depends on timing. */
export type Choose = (statement: Statement & { id: string }, candidates: readonly string[]) => string;

type Failure = { id: string; isFatal: boolean; isFinal: boolean };

export const effectOf = (id: string, seen: readonly string[]): string => `${id} after [${seen.join(" ")}]`;

export function predict(program: Program, choose: Choose): Verdict {
  const effects: string[] = [];
  const runs = new Map<string, number>();
  /** The outcome of each call, keyed by its id and try number. */
  const outcomes = new Map<string, Failure | "done">();
  let open: Failure[] = [];

  function goOn(): void {
    for (const failure of open) failure.isFinal = true;
    open = [];
  }

  function settle(key: string, happen: () => Failure | "done"): Failure | undefined {
    const earlier = outcomes.get(key);
    const outcome = earlier === "done" || earlier?.isFinal ? earlier : happen();
    outcomes.set(key, outcome);
    if (outcome === "done") return undefined;
    open.push(outcome);
    return outcome;
  }

  const runStep = ({ id, failures, isFatal = false }: Step, seen: string[], nth = 0) =>
    settle(`${id}/${nth}`, () => {
      effects.push(effectOf(id, seen));
      runs.set(id, (runs.get(id) ?? 0) + 1);
      return runs.get(id) > failures ? "done" : { id, isFatal, isFinal: false };
    });

  function run(statements: Program, seen: string[]): Failure | undefined {
    for (const statement of statements) {
      const failure = runOne(statement, seen);
      if (failure) return failure;
    }
    return undefined;
  }

  function runOne(one: Statement, seen: string[]): Failure | undefined {
    if (one.kind !== "try") goOn();
    switch (one.kind) {
      case "step":
        return runStep(one, seen);
      case "child":
        return settle(one.id, () => (one.fails ? { id: one.id, isFatal: false, isFinal: false } : "done"));
      case "try": {
        const failure = run(one.body, seen);
        if (!failure) return undefined;
        seen.push(`${failure.id} failed`);
        return run(one.recovery, seen) ?? (one.rethrows ? failure : undefined);
      }
      case "insist":
        for (let nth = 0; runStep(one.step, seen, nth); nth++) {
          seen.push(`${one.step.id} failed`);
          goOn();
        }
        return undefined;
      case "together": {
        const failures = one.steps.flatMap((step) => runStep(step, seen) ?? []);
        const ids = failures.map(({ id }) => id);
        return failures[ids.indexOf(choose(one, ids))];
      }
      case "branches": {
        const views = one.branches.map((branch) => {
          const view = [...seen];
          run(branch, view);
          return view.slice(seen.length);
        });
        seen.push(...views.flat());
        return undefined;
      }
      case "race": {
        for (const runner of one.runners) runOne(runner, seen);
        const ids = one.runners.toSorted((a, b) => a.ms - b.ms).map(({ id }) => id);
        seen.push(`${choose(one, ids)} won`);
        return undefined;
      }
      default:
        return undefined;
    }
  }

  for (let attempts = 1; ; attempts++) {
    open = [];
    const seen: string[] = [];
    const failure = run(program, seen);
    if (failure && !failure.isFinal && !failure.isFatal && attempts < ATTEMPTS_MAX) continue;
    return { ending: failure ? `${failure.id} failed` : `saw ${seen.join(", ")}`, effects: effects.sort(), attempts };
  }
}
