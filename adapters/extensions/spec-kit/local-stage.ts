import type { Stage } from "../../../services/extensions/spec-kit/stage.ts";
import type { MeshOptions } from "../../sdk/index.ts";
import { loadUserModule } from "../../sdk/test-hooks.ts";
import { actions } from "./actions.ts";
import { checks } from "./checks.ts";
import { replaying } from "./replay.ts";
import type { StageSetup } from "./stage-protocol.ts";
import { storageVocabulary } from "./storage-vocabulary.ts";
import { TestSystem } from "./test-system.ts";
import { performCall, type Vocabulary } from "./vocabulary.ts";

/** What a scenario's module exports: the system under test, and any words that the scenario adds. */
export type StageOptions = MeshOptions & Vocabulary;

/** A system under test in this process. */
export async function openLocalStage(
  { scenario, store, nowMs, instance }: StageSetup,
  given: StageOptions = {},
): Promise<Stage & { now(): number }> {
  const { module, pack, recorded, patienceMs } = scenario;
  const options: StageOptions = { ...(module && (await loadUserModule(module))), ...given };
  const jobs = (options.jobs ?? []).map((definition) => (recorded ? replaying(definition, recorded) : definition));
  const system = await TestSystem.open(
    { ...options, ...store, jobs, instance: { ...options.instance, ...instance } },
    nowMs,
  );
  return {
    perform: (call) => performCall(system, [{ actions, checks }, storageVocabulary(pack), options], call, patienceMs),
    close: () => system.close(),
    now: () => system.clock.now(),
  };
}
