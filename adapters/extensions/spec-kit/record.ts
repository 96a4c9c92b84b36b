import { CHILDS_RESULT, scenarioOf } from "../../../domain/extensions/spec-kit/recording.ts";
import type { Scenario } from "../../../domain/extensions/spec-kit/scenario.ts";
import { allItems, DEFAULT_PARTITION, everyItem, jobPath, type Mesh, partitionOf } from "../../kernel/public.ts";

/** An id without a path refers to a job in the default partition. */
export const jobNamed = (given: string): string => (given.includes("/") ? given : jobPath(DEFAULT_PARTITION, given));

export const historyOf = (mesh: Mesh, path: string) => allItems((after) => mesh.audit.history(path, { after }));

/** Children's results are not in the parent's history. A child spawned with a shared id may have another parent. */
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

/** Records a job's history as a scenario, which passes as long as the job's code behaves the same way. */
export const recordJob = async (mesh: Mesh, job: string): Promise<Scenario> =>
  scenarioOf(job, await historyOf(mesh, job), await childResultsOf(mesh, job));
