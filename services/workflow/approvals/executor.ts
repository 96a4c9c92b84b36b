import { type Reads, readsOf } from "../../../domain/kernel/access/reads.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { DEFAULT_QUEUE } from "../../../domain/kernel/queue/queue.ts";
import { type Approval, approvalRunBy, executorType } from "../../../domain/workflow/approval/approval.ts";
import {
  type ApprovalCommand,
  approval as approvalKind,
  type Findings,
} from "../../../domain/workflow/approval/decider.ts";
import { execution } from "../../../domain/workflow/approval/execution.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import { defineJob, type JobDefinition } from "../../kernel/jobs/definition.ts";
import { asJson, copyOf, FinalError } from "../../kernel/jobs/failures.ts";
import { parseInput } from "../../kernel/jobs/job-type.ts";
import { asProcess, type Process } from "../../kernel/processes/process.ts";
import type { Activity } from "./activity.ts";
import type { ApprovalsHost } from "./host.ts";
import { hashOfProposal, holds, propose } from "./proposal.ts";

async function recheck(
  host: ApprovalsHost,
  activity: Activity,
  approval: Approval,
  { reads }: Origin,
): Promise<Findings> {
  const { requester, requesterNeeds, signerNeeds, signatures, input, round } = approval;
  const requesterHoldsRight = await holds(host, requester, requesterNeeds);
  const eligible: string[] = [];
  for (const { signer } of signatures) {
    const mayApprove = signer !== requester || host.governance.maintainers.includes(signer);
    if (mayApprove && (await holds(host, signer, signerNeeds))) eligible.push(signer);
  }
  // The preview is not compared once the activity has begun, because the activity's own work changes it.
  const proposal =
    requesterHoldsRight && round === undefined
      ? await propose(host, activity, input, { actor: requester, reads })
      : undefined;
  return { requesterHoldsRight, eligible, current: proposal && { proposal, hash: hashOfProposal(proposal) } };
}

/**
 * A new preview, result or failure may quote what the executor read, so its read record is added to the approval first.
 */
async function sendWithReads(
  { streams }: ApprovalsHost,
  path: string,
  reads: Reads | undefined,
  command: ApprovalCommand,
  origin: Origin,
) {
  if (reads?.length) await streams.execute(approvalKind, path, { type: "Record", reads }, origin);
  return streams.execute(approvalKind, path, command, origin);
}

async function run(host: ApprovalsHost, activity: Activity, job: JobContext): Promise<void> {
  const { streams } = host;
  const path = approvalRunBy(job.path);
  const found = path && (await streams.read(approvalKind, path)).state;
  if (!path || !found) throw new FinalError(`${activity.name} runs only when a request for it has been approved.`);
  if (found.job !== job.path) return;

  job.origin.reads?.add(readsOf(path, found));
  const send = (command: ApprovalCommand) => sendWithReads(host, path, job.origin.reads?.entries, command, job.origin);

  const round = (await streams.read(jobKind, job.path)).state?.retries ?? 0;
  const findings = await recheck(host, activity, found, job.origin);
  const { state } = (await send({ type: "Begin", job: job.path, round, findings })).head;
  if (state?.status !== "running" || state.job !== job.path) return;

  const result = asJson(await activity.execute(job, parseInput(activity, copyOf(state.input))), "An activity's result");
  await send({ type: "Complete", job: job.path, result });
}

/** The executor takes its input from the approval, so a job of this type that was enqueued without one does nothing. */
export const executorOf = (host: ApprovalsHost, activity: Activity): JobDefinition =>
  defineJob(executorType(activity.name)).run((job) => run(host, activity, job));

export const executionProcess = (host: ApprovalsHost): Process =>
  asProcess(execution, async (command, origin) => {
    if (command.type === "Fail") {
      const { state } = await host.streams.read(jobKind, command.job);
      return sendWithReads(host, command.approval, state?.reads, command, origin);
    }
    const placement = { jobType: command.jobType, queue: DEFAULT_QUEUE };
    return host.enqueuer.enqueuePlaced(command.job, placement, undefined, { ...origin, onBehalfOf: command.requester });
  });
