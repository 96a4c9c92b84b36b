// What the spec kit adds to "heddle/testing".

import { type Row, type ScenarioInput, scenarioSchema } from "../../../domain/extensions/spec-kit/scenario.ts";
import { play } from "../../../services/extensions/spec-kit/play.ts";
import { parseArgument } from "../../kernel/public.ts";
import type { MeshOptions } from "../../sdk/index.ts";
import { openLocalStage, type StageOptions } from "./local-stage.ts";
import { removeScratch, scratchStore } from "./scratch-store.ts";
import { TestSystem } from "./test-system.ts";

export type { Row, Scenario } from "../../../domain/extensions/spec-kit/scenario.ts";
export { recordJob } from "./record.ts";
export { asJUnit, asTable } from "./reports.ts";
export { readScenario } from "./scenario-file.ts";
export { defineAction, defineCheck, Hopeless } from "./vocabulary.ts";
export type { TestSystem };

/** Opens an empty Heddle in a temporary folder, with a clock that the test controls. Closing it removes the folder. */
export async function openTestSystem(options: MeshOptions = {}): Promise<TestSystem> {
  return TestSystem.open({ ...options, ...(await scratchStore(options.eventStoreUrl)) });
}

/** Runs a scenario in this process, on an empty Heddle with these options. Returns one row for each step. */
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
