import { randomUUID } from "node:crypto";
import {
  bindingPath,
  type IngestRun,
  type StorageBinding,
  storageBinding,
} from "../../../domain/documents/binding/binding.ts";
import { causeAt, following, type Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { hasEnded, jobPath } from "../../../domain/kernel/job/job.ts";
import { ADMIN_PARTITION } from "../../../domain/kernel/path.ts";
import type { Activity } from "../../workflow/approvals/activity.ts";
import type { IngestionHost } from "../host.ts";
import { initializeType, JOBS } from "./job-types.ts";
import { createContentTable, type ProvisionInput, serviceFor } from "./provisioning.ts";
import { bindingNamed, ingestJobId } from "./run.ts";

// A run consists of two jobs. The first runs in the Admin partition, since the target partition may not exist or grant
// any access yet. It sets up the preconditions, and then enqueues the second job in the target partition, as the
// service identity.

export const PROVISION_STEP = "provision";

const initializeJobId = (binding: string, run: number): string => `_initialize-${binding}-${run}`;

export const jobsOfRun = (binding: string, { partition }: StorageBinding, run: number) => ({
  initialize: jobPath(ADMIN_PARTITION, initializeJobId(binding, run)),
  ingest: jobPath(partition, ingestJobId(binding, run)),
});

export const initializeJob = (host: IngestionHost, provisioning: Activity<ProvisionInput>) =>
  initializeType.run(async (job, { binding, number, root, pack, storedOnly, approver, owner = job.origin.actor }) => {
    const { partition } = await bindingNamed(host, binding);
    const hasTable = await job.step("create the table", () =>
      createContentTable(host, binding, job.origin).then(
        () => true,
        (error) => (hasCode(error, "AccessDenied") ? false : Promise.reject(error)),
      ),
    );
    if (!hasTable) {
      const approvers = approver === undefined ? undefined : [approver];
      await job.govern(PROVISION_STEP, provisioning, { binding, partition, owner }, { approvers });
    }
    await job.step("start", async () => {
      const { referencePattern, pictureVersion } = await (await host.models.inJob(job, partition)).prepare(
        pack,
        () => {},
      );
      const input = {
        binding,
        run: number,
        root,
        pack,
        storedOnly,
        referencePattern,
        pictureVersion,
        salt: randomUUID(),
      };
      const options = { partition, id: ingestJobId(binding, number) };
      await host.enqueuer.enqueue(JOBS.ingest, input, options, serviceFor(job.origin));
    });
  });

async function isUnderWay(host: IngestionHost, name: string, binding: StorageBinding, run: number): Promise<boolean> {
  const paths = jobsOfRun(name, binding, run);
  const { state: first } = await host.streams.read(jobKind, paths.initialize);
  if (!first || !hasEnded(first)) return true;
  const { state: second } = await host.streams.read(jobKind, paths.ingest);
  return second !== null && !hasEnded(second);
}

/**
 * Starts a run unless one is in progress, and returns the current run. Concurrent callers all request the same number.
 */
export async function initialize(
  host: IngestionHost,
  name: string,
  wanted: Omit<IngestRun, "number">,
  origin: Origin,
): Promise<IngestRun> {
  const path = bindingPath(name);
  let head = await host.streams.read(storageBinding, path);
  const latest = head.state?.run?.number ?? 0;
  if (latest === 0 || (head.state && !(await isUnderWay(host, name, head.state, latest)))) {
    host.ingestion.begunHere.set(name, latest + 1);
    ({ head } = await host.streams.execute(
      storageBinding,
      path,
      { type: "Initialize", run: { ...wanted, number: latest + 1 } },
      origin,
    ));
  }
  const { state, modified, revision } = head;
  if (!state?.run || !modified) throw new HeddleError("NodeNotFound", `No container is attached as ${name}.`);
  // Every caller enqueues the run's job, in case the original requester crashed before it did.
  const requester = following(
    { ...modified, actor: origin.actor, onBehalfOf: origin.onBehalfOf },
    causeAt(path, revision),
  );
  const options = { partition: ADMIN_PARTITION, id: initializeJobId(name, state.run.number) };
  await host.enqueuer.enqueue(JOBS.initialize, { binding: name, ...state.run }, options, requester);
  return state.run;
}
