import type { Row, ScenarioStep } from "./scenario.ts";

const REASON_LENGTH_MAX = 1_000;

export const passed = ({ id, title }: ScenarioStep): Row => ({ step: id, title, status: "passed" });

export const failed = ({ id, title, missing }: ScenarioStep, reason: string): Row => ({
  step: id,
  title,
  status: "failed",
  missing,
  reason: reason.slice(0, REASON_LENGTH_MAX).replace(/[\0\p{Surrogate}]/gu, "\ufffd"),
});

/** Returns undefined if every step that this one needs has passed. */
export function blocked({ id, title, needs }: ScenarioStep, rows: readonly Row[]): Row | undefined {
  const unmet = rows.filter(({ step, status }) => needs.includes(step) && status !== "passed");
  const blockedBy = [...new Set(unmet.flatMap((row) => row.blockedBy ?? [row.step]))];
  return blockedBy.length > 0 ? { step: id, title, status: "blocked", blockedBy } : undefined;
}

export function remarkOn({ status, missing, reason, blockedBy = [] }: Row): string {
  if (status === "blocked") return `BLOCKED by ${blockedBy.join(", ")}`;
  return status === "failed" ? `MISSING ${missing}: ${reason}` : "";
}
