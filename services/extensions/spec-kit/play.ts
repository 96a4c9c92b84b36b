import type { Row, Scenario, ScenarioStep } from "../../../domain/extensions/spec-kit/scenario.ts";
import { blocked, failed, passed } from "../../../domain/extensions/spec-kit/verdicts.ts";
import { messageOf } from "../../kernel/public.ts";
import type { Stage } from "./stage.ts";

async function attempt(step: ScenarioStep, perform: Stage["perform"]): Promise<Row> {
  try {
    for (const call of step.script) await perform(call);
    return passed(step);
  } catch (error) {
    return failed(step, messageOf(error));
  }
}

/** Returns one row for each step. Blocked steps do not run. */
export async function play(
  { steps }: Scenario,
  perform: Stage["perform"],
  onRow?: (rows: readonly Row[]) => Promise<unknown>,
): Promise<readonly Row[]> {
  const rows: Row[] = [];
  for (const step of steps) {
    rows.push(blocked(step, rows) ?? (await attempt(step, perform)));
    await onRow?.(rows);
  }
  return rows;
}
