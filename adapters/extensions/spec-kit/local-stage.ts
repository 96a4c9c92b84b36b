import type { Stage } from "../../../services/extensions/spec-kit/stage.ts";
import type { JobDefinition, MeshOptions, Module } from "../../sdk/index.ts";
import { loadUserModule } from "../../sdk/test-hooks.ts";
import { actions } from "./actions.ts";
import { checks } from "./checks.ts";
import { replaying } from "./replay.ts";
import type { StageSetup } from "./stage-protocol.ts";
import { storageVocabulary } from "./storage-vocabulary.ts";
import { TestSystem } from "./test-system.ts";
import { performCall, type Vocabulary } from "./vocabulary.ts";

/** What a scenario's module exports: the system under test, and any actions and checks that it adds. */
export type StageOptions = MeshOptions & Vocabulary;

/** Replaces every job type, in the options themselves and in their modules. */
function withJobs({ jobs = [], modules = [] }: MeshOptions, replace: (job: JobDefinition) => JobDefinition) {
  const copies = new Map<Module, Module>();
  function copyOf(module: Module): Module {
    const { needs = [], jobs: own = [] } = module;
    const isTouched = own.length > 0 || needs.some((needed) => copyOf(needed) !== needed);
    if (isTouched && !copies.has(module))
      copies.set(module, { ...module, needs: needs.map(copyOf), jobs: own.map(replace) });
    return copies.get(module) ?? module;
  }
  return { jobs: jobs.map(replace), modules: modules.map(copyOf) };
}

/** A system under test in this process. */
export async function openLocalStage(
  { scenario, store, nowMs, instance }: StageSetup,
  given: StageOptions = {},
): Promise<Stage & { now(): number }> {
  const { module, pack, recorded, patienceMs } = scenario;
  const options: StageOptions = { ...(module && (await loadUserModule(module))), ...given };
  const code = recorded && withJobs(options, (definition) => replaying(definition, recorded));
  const system = await TestSystem.open(
    { ...options, ...store, ...code, instance: { ...options.instance, ...instance } },
    nowMs,
  );
  return {
    perform: (call) => performCall(system, [{ actions, checks }, storageVocabulary(pack), options], call, patienceMs),
    close: () => system.close(),
    now: () => system.clock.now(),
  };
}
