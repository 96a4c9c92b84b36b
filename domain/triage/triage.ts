import { settlementOf } from "../approval/approval.ts";
import { job } from "../job/decider.ts";
import type { Condition, Wait } from "../job/wait.ts";
import { onEvent, type ProcessManager } from "../process-manager.ts";
import { type Blocker, waitNameOf } from "./blocker.ts";

export type TriageCommand = Readonly<{ type: "ParkOn"; job: string; epoch: number; wait: Wait }>;

/** What unblocks a job, and nothing else. */
export function remedyFor(blocker: Blocker): readonly Condition[] {
  switch (blocker.kind) {
    case "permission":
      return [{ actor: blocker.actor, holds: blocker.permission, path: blocker.path }];
    case "content-table":
      return [{ node: blocker.table, matches: {} }];
    case "dependency":
      return [{ node: blocker.node, matches: blocker.green ?? { status: "succeeded" } }];
    case "approval":
      return settlementOf(blocker.approval);
  }
}

/** Parks each blocked job on the event that unblocks it. */
export const triageUnblock: ProcessManager<TriageCommand> = {
  name: "triage-unblock",
  reactions: [
    onEvent(job, ["JobBlocked"], ({ path, event: { failure, epoch } }) => {
      const wait = { name: waitNameOf(failure.blocker), any: remedyFor(failure.blocker) };
      return [{ type: "ParkOn", job: path, epoch, wait }];
    }),
  ],
};
