import type { JobSummary } from "../../../domain/job/job.ts";
import type { Condition, Wait } from "../../../domain/job/wait.ts";
import { partitionOf } from "../../../domain/path.ts";
import { describeBlocker } from "../../../domain/triage/blocker.ts";
import { momentOf, shortened } from "../words.ts";

function describeCondition(condition: Condition): string {
  if ("signal" in condition) return `the signal “${condition.signal}”`;
  if ("childrenAtMost" in condition) return "the jobs that it has started";
  if ("holds" in condition) return `${condition.actor} to hold ${condition.holds} on ${condition.path}`;
  const { node, matches } = condition;
  if (node.includes("/_Question/")) return `an answer from ${partitionOf(node)}`;
  if (node.includes("/_Approval/")) return `an approval in ${partitionOf(node)}`;
  return `${shortened(node)} to match ${JSON.stringify(matches)}`;
}

function describeWait({ any, deadlineMs }: Wait): string {
  const conditions = [...new Set(any.map(describeCondition))].join(" or ");
  const deadline = deadlineMs === undefined ? "" : `until ${momentOf(deadlineMs)}`;
  return [conditions && `for ${conditions}`, deadline].filter(Boolean).join(", ");
}

export const describeWaits = (waits: readonly Wait[]): string => `Waits ${waits.map(describeWait).join(", and ")}.`;

/** The one thing that a person would ask about a job in this state. */
export function remarkOn({ status, lacks, waits, failure, progress, dueMs }: JobSummary): string | undefined {
  if (lacks) return `No instance has ${lacks.join(", ")}.`;
  if (status === "parked" && failure?.blocker) return describeBlocker(failure.blocker);
  if (status === "parked") return waits?.length ? describeWaits(waits) : undefined;
  if (status === "running") return progress?.message;
  if (status === "queued" && dueMs) return `Due at ${momentOf(dueMs)}. ${failure?.message ?? ""}`;
  return status === "failed" ? failure?.message : undefined;
}
