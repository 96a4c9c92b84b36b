import { z } from "zod";
import { defineNodeType } from "../../kernel/public.ts";

const outcome = z.object({
  fix: z.string(),
  /** Rungs count from 0. `reached` is the last that worked on it. */
  began: z.int(),
  reached: z.int(),
  ending: z.enum(["merged", "closed", "exhausted"]),
  /** How many findings people had on its pull request. */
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

/** Where it would have been best to begin. A flawless first try speaks for a rung less, or the start could never fall. */
function hindsight({ began, reached, ending, findings }: Outcome): number {
  if (ending !== "merged") return reached + 1;
  return reached === began && findings === 0 ? reached - 1 : reached;
}

/** The median, so that one odd case does not move it. */
export function startingRung(outcomes: readonly Outcome[], rungs: number): number {
  const sorted = outcomes.map(hindsight).toSorted((a, b) => a - b);
  return Math.max(0, Math.min(sorted[Math.floor(sorted.length / 2)] ?? 0, rungs - 1));
}
