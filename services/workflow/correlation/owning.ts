import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { hasEnded } from "../../../domain/kernel/job/job.ts";
import { withoutRecord } from "../../../domain/kernel/node/guarded.ts";
import { parsePath, partitionOf } from "../../../domain/kernel/path.ts";
import { type ArtifactEvent, deliveryTo } from "../../../domain/workflow/correlation/correlation.ts";
import { correlation as correlationKind } from "../../../domain/workflow/correlation/decider.ts";
import { personBehind } from "../../../domain/workflow/flag/flagging.ts";
import type { JobDefinition } from "../../kernel/jobs/definition.ts";
import type { Invocation } from "../../kernel/jobs/invocation.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { linkPath } from "./correlations.ts";

export type OwnOptions = Readonly<{
  /** The path of the thread in which the artifact is discussed. */
  thread?: string | undefined;
  /**
   * The job to start if an event arrives after this job has succeeded or been cancelled. Without one, the launcher gets
   * a flag in their inbox.
   */
  successor?: JobDefinition<{ artifact: string }> | undefined;
}>;

export function own(
  { streams, access }: Kernel,
  invocation: Invocation,
  artifact: string,
  options: OwnOptions = {},
): Promise<void> {
  const { path: job, origin } = invocation;
  const path = linkPath(partitionOf(job), artifact);
  return invocation.calls.step(`own ${artifact}`, async () => {
    await access.require(origin, "Create", path);
    const present = (await streams.read(correlationKind, path)).state?.owner?.job;
    const presentJob = present && (await streams.read(jobKind, present)).state;
    const owner = {
      job,
      queue: invocation.job.queue,
      party: personBehind(origin),
      thread: options.thread && parsePath(options.thread),
      successor: options.successor?.name,
    };
    const endedOwner = presentJob && hasEnded(presentJob) ? present : undefined;
    await streams.execute(correlationKind, path, { type: "Own", artifact, owner, endedOwner }, origin);
  });
}

/** The artifact's node hands each event to one step, and gives that step the same event again after a crash. */
export function nextEvent(
  host: Kernel,
  invocation: Invocation,
  step: string,
  artifact: string,
): Promise<ArtifactEvent> {
  const { path: job, origin } = invocation;
  const path = linkPath(partitionOf(job), artifact);
  const look = async () => {
    await host.access.require(origin, "Read", path);
    const { head } = await host.streams.execute(correlationKind, path, { type: "Take", job, step }, origin);
    const delivered = deliveryTo(head.state, job, step);
    origin.reads?.add(delivered?.reads ?? []);
    if (delivered) return { result: withoutRecord(delivered) };
    return { wait: { name: `${step}@${head.revision}`, any: [{ node: path, matches: { hasPending: true } }] } };
  };
  return invocation.calls.stepWhenReady<ArtifactEvent>(step, { look });
}
