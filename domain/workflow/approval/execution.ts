import { job } from "../../kernel/job/decider.ts";
import { onEvent, onTransition, type ProcessManager } from "../../kernel/process-manager.ts";
import { approvalRunBy, executorType } from "./approval.ts";
import { approval } from "./decider.ts";

export type ExecutionCommand =
  | { type: "Enqueue"; job: string; jobType: string; requester: string }
  | { type: "Fail"; approval: string; job: string; round: number; reason: string };

/** Starts the executor job of an approved request, and fails the approval if that job fails or is cancelled. */
export const execution: ProcessManager<ExecutionCommand> = {
  name: "governed-activities",
  reactions: [
    onEvent(approval, ["ApprovalGranted"], ({ event: { job, activity, requester } }) => [
      { type: "Enqueue", job, jobType: executorType(activity), requester },
    ]),
    onTransition(job, ["JobFailed", "JobCancelled"], ({ path, event, after }) => {
      const approval = approvalRunBy(path);
      const reason = event.type === "JobFailed" ? event.failure.message : "Its job was cancelled.";
      return approval && after ? [{ type: "Fail", approval, job: path, round: after.retries, reason }] : [];
    }),
  ],
};
