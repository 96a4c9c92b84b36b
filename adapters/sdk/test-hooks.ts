// All that the spec kit may use of the inside of a host. It is no part of the public API, and no other extension imports it.

import { job as jobKind } from "../../domain/kernel/job/decider.ts";
import type { Json } from "../../domain/kernel/json.ts";
import { OWNER } from "../../services/kernel/identities.ts";
import { hostOf, type OpenMesh } from "./owners-mesh.ts";

// A replay gives children the ids, and steps the errors, that the real run gave them.
export type { Thrown } from "../../domain/kernel/job/step-failure.ts";
export { ownJobId } from "../../services/kernel/jobs/own-ids.ts";
export { revive } from "../../services/kernel/jobs/thrown.ts";

// A system under test has the user's module, a clock that stands still and a database of its own.
export { loadUserModule } from "../cli/user-module.ts";
export { ManualClock } from "../kernel/manual-clock.ts";
export type { Setting } from "../kernel/setting.ts";
export const createScratchDatabase = async (serverUrl: string) =>
  (await import("../kernel/postgres/scratch-database.ts")).createScratchDatabase(serverUrl);

/** Reports a job's success as a worker does whose first report got no reply. */
export async function reportSuccess(mesh: OpenMesh, job: string, result: Json | undefined): Promise<void> {
  const { epoch } = await mesh.jobs.at(job).get();
  await hostOf(mesh).streams.execute(jobKind, job, { type: "Succeed", epoch, result }, OWNER);
}

/** Earlier hosts were killed, and on a clock that stands still their silence would never show it. */
export async function forgetEarlierHosts(mesh: OpenMesh): Promise<void> {
  const { membership, id: own } = hostOf(mesh);
  await membership?.refresh();
  for (const { id } of membership?.members ?? []) if (id !== own) await membership?.evict(id);
}
