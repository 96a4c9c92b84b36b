import { partitionOf } from "../path.ts";
import type { Blocker } from "./blocker.ts";
import type { JobSummary } from "./job.ts";
import type { Condition, Wait } from "./wait.ts";

/** How to format paths and times, which differs between the console and the CLI. */
export type Notation = Readonly<{ path(path: string): string; moment(ms: number): string }>;

export function describeBlocker(blocker: Blocker): string {
  switch (blocker.kind) {
    case "permission":
      return `${blocker.actor} needs the permission ${blocker.permission} on ${blocker.path}.`;
    case "content-table":
      return `The content table ${blocker.table} does not exist.`;
    case "platform-version":
      return `The job needs platform ${blocker.atLeast} or later.`;
    case "dependency":
      return `The dependency ${blocker.node} is not green.`;
    case "model":
      return blocker.reason;
    case "approval":
      return `The approval ${blocker.approval} is pending.`;
  }
}

function describeCondition(condition: Condition, notation: Notation): string {
  if ("signal" in condition) return `the signal “${condition.signal}”`;
  if ("childrenAtMost" in condition) return "the jobs that it has started";
  if ("holds" in condition) return `${condition.actor} to hold ${condition.holds} on ${condition.path}`;
  const { node, matches } = condition;
  if (node.includes("/_Question/")) return `an answer from ${partitionOf(node)}`;
  if (node.includes("/_Approval/")) return `an approval in ${partitionOf(node)}`;
  return `${notation.path(node)} to match ${JSON.stringify(matches)}`;
}

function describeWait({ any, deadlineMs }: Wait, notation: Notation): string {
  const conditions = [...new Set(any.map((condition) => describeCondition(condition, notation)))].join(" or ");
  const deadline = deadlineMs === undefined ? "" : `until ${notation.moment(deadlineMs)}`;
  return [conditions && `for ${conditions}`, deadline].filter(Boolean).join(", ");
}

export const describeWaits = (waits: readonly Wait[], notation: Notation): string =>
  `Waits ${waits.map((wait) => describeWait(wait, notation)).join(", and ")}.`;

/** Returns the most useful fact about a job in its current state, such as what it waits for or why it failed. */
export function remarkOn(job: JobSummary, notation: Notation): string | undefined {
  const { status, lacks, waits, failure, progress, dueMs, isWithheld } = job;
  if (isWithheld) return "Its content is withheld, because it draws on data that you may not read.";
  if (lacks) return `No instance has ${lacks.join(", ")}.`;
  if (status === "parked" && failure?.blocker) return describeBlocker(failure.blocker);
  if (status === "parked") return waits?.length ? describeWaits(waits, notation) : undefined;
  if (status === "running") return progress?.message;
  if (status === "queued" && dueMs) return `Due at ${notation.moment(dueMs)}. ${failure?.message ?? ""}`.trimEnd();
  return status === "cancelled" ? undefined : failure?.message;
}
