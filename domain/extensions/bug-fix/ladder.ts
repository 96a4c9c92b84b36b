import { z } from "zod";
import { defineNodeType } from "../../kernel/public.ts";

const outcome = z.object({
  fix: z.string(),
  /** Positions on the ladder of models, counted from 0: the first and the last that worked on the fix. */
  began: z.int(),
  reached: z.int(),
  ending: z.enum(["merged", "closed", "exhausted"]),
  /** How many review findings its pull request received. */
  findings: z.int(),
});
export type Outcome = z.output<typeof outcome>;

/** How the latest fixes in one area of a repository went. */
export const Experience = defineNodeType(
  "heddle.Experience",
  z.object({ area: z.string(), outcomes: z.array(outcome) }),
);

const OUTCOMES_KEPT = 5;

export const withOutcome = (outcomes: readonly Outcome[], latest: Outcome): Outcome[] =>
  [...outcomes.filter(({ fix }) => fix !== latest.fix), latest].slice(-OUTCOMES_KEPT);

/**
 * The rung at which this fix should have started. A flawless first try counts as one rung lower, because otherwise the
 * starting rung could never go down.
 */
function hindsight({ began, reached, ending, findings }: Outcome): number {
  if (ending !== "merged") return reached + 1;
  return reached === began && findings === 0 ? reached - 1 : reached;
}

/** Uses the median, so that one outlier does not change the starting rung. */
export function startingRung(outcomes: readonly Outcome[], rungs: number): number {
  const sorted = outcomes.map(hindsight).toSorted((a, b) => a - b);
  return Math.max(0, Math.min(sorted[Math.floor(sorted.length / 2)] ?? 0, rungs - 1));
}
