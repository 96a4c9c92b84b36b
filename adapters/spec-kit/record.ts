import { scenarioOf } from "../../domain/spec-kit/recording.ts";
import type { Scenario } from "../../domain/spec-kit/scenario.ts";
import { allItems } from "../../projections/page.ts";
import type { Mesh } from "../../services/mesh.ts";

export const historyOf = (mesh: Mesh, path: string) => allItems((after) => mesh.audit.history(path, { after }));

/** A job's history so far, as a scenario that passes while the job's code still does the same. */
export const recordJob = async (mesh: Mesh, job: string): Promise<Scenario> =>
  scenarioOf(job, await historyOf(mesh, job));
