import { parseArgument } from "../../domain/parse-argument.ts";
import { type Row, type ScenarioInput, scenarioSchema } from "../../domain/spec-kit/scenario.ts";
import { play } from "../../services/spec-kit/play.ts";
import { openLocalStage, type StageOptions } from "../spec-kit/local-stage.ts";
import { removeScratch, scratchStore } from "../spec-kit/scratch-store.ts";
import { TestSystem } from "../spec-kit/test-system.ts";
import type { MeshOptions } from "./open-mesh.ts";

export type { Row, Scenario } from "../../domain/spec-kit/scenario.ts";
export { ManualClock } from "../manual-clock.ts";
export { recordJob } from "../spec-kit/record.ts";
export { asJUnit, asTable } from "../spec-kit/reports.ts";
export { readScenario } from "../spec-kit/scenario-file.ts";
export { defineAction, defineCheck, Hopeless } from "../spec-kit/vocabulary.ts";
export type { TestSystem };

/** An empty Heddle in a temporary folder, on a clock that the test moves. Closing it removes the folder. */
export async function openTestSystem(options: MeshOptions = {}): Promise<TestSystem> {
  return TestSystem.open({ ...options, ...(await scratchStore(options.eventStoreUrl)) });
}

/** Plays a scenario in this process, on an empty Heddle with these options, and gives one row for each step. */
export async function runScenario(given: ScenarioInput, options: StageOptions = {}): Promise<readonly Row[]> {
  const scenario = parseArgument(scenarioSchema, given, "The scenario");
  const store = await scratchStore(options.eventStoreUrl);
  try {
    const stage = await openLocalStage({ scenario, store }, options);
    return await play(scenario, stage.perform).finally(stage.close);
  } finally {
    await removeScratch(store);
  }
}
