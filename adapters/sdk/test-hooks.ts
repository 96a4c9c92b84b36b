// The host's internals that the spec kit may use. They are not public, and no other extension may import them.

import { job as jobKind } from "../../domain/kernel/job/decider.ts";
import type { Json } from "../../domain/kernel/json.ts";
import { OWNER } from "../../services/kernel/identities.ts";
import { hostOf, type OpenMesh } from "./owners-mesh.ts";

// A replay needs the same child ids and step errors as the real run.
export type { Thrown } from "../../domain/kernel/job/step-failure.ts";
export { ownJobId } from "../../services/kernel/jobs/own-ids.ts";
export { revive } from "../../services/kernel/jobs/thrown.ts";

// A system under test has the user's module, a manual clock and its own database.
export { loadUserModule } from "../cli/user-module.ts";
export { ManualClock } from "../kernel/manual-clock.ts";
export type { Setting } from "../kernel/setting.ts";
export const createScratchDatabase = async (serverUrl: string) =>
  (await import("../kernel/postgres/scratch-database.ts")).createScratchDatabase(serverUrl);

/** Reports a job's success again, as a worker does when its first report got no reply. */
export async function reportSuccess(mesh: OpenMesh, job: string, result: Json | undefined): Promise<void> {
  const { epoch } = await mesh.jobs.at(job).get();
  await hostOf(mesh).streams.execute(jobKind, job, { type: "Succeed", epoch, result }, OWNER);
}

/** Evicts the hosts that were killed earlier. With a manual clock, their heartbeats would never time out. */
export async function forgetEarlierHosts(mesh: OpenMesh): Promise<void> {
  const { membership, id: own } = hostOf(mesh);
  await membership?.refresh();
  for (const { id } of membership?.members ?? []) if (id !== own) await membership?.evict(id);
}
