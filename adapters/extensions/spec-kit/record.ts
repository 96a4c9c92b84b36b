import { CHILDS_RESULT, scenarioOf } from "../../../domain/extensions/spec-kit/recording.ts";
import type { Scenario } from "../../../domain/extensions/spec-kit/scenario.ts";
import { allItems, DEFAULT_PARTITION, everyItem, jobPath, type Mesh, partitionOf } from "../../kernel/public.ts";

/** A bare id is one of the default partition's. */
export const jobNamed = (given: string): string => (given.includes("/") ? given : jobPath(DEFAULT_PARTITION, given));

export const historyOf = (mesh: Mesh, path: string) => allItems((after) => mesh.audit.history(path, { after }));

/** A child's result is not in its parent's history. One that was spawned under a shared id may have another parent. */
async function childResultsOf(mesh: Mesh, job: string) {
  const { steps } = await mesh.jobs.at(job).get();
  const isAwaited = (path: string) => steps.some(({ name }) => name.startsWith(`${path}@`));
  const results = [];
  const succeeded = { partition: partitionOf(job), statuses: ["succeeded"] } as const;
  for await (const { path, parent } of everyItem((after) => mesh.jobs.list({ ...succeeded, after }))) {
    if (parent === job || isAwaited(path))
      results.push({ job: path, name: CHILDS_RESULT, result: (await mesh.jobs.at(path).get()).result });
  }
  return results;
}

/** A job's history so far, as a scenario that passes while the job's code still does the same. */
export const recordJob = async (mesh: Mesh, job: string): Promise<Scenario> =>
  scenarioOf(job, await historyOf(mesh, job), await childResultsOf(mesh, job));
