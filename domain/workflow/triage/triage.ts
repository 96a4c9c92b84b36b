import { type Blocker, waitNameOf } from "../../kernel/job/blocker.ts";
import type { Verdict } from "../../kernel/job/blocking.ts";
import { job } from "../../kernel/job/decider.ts";
import type { Condition } from "../../kernel/job/wait.ts";
import { onEvent, type ProcessManager } from "../../kernel/process-manager.ts";
import { settlementOf } from "../approval/approval.ts";

/** What unblocks a job, and nothing else. A platform version is no event to wait for, but a matter of routing. */
export function remedyFor(blocker: Blocker): readonly Condition[] {
  switch (blocker.kind) {
    case "permission":
      return [{ actor: blocker.actor, holds: blocker.permission, path: blocker.path }];
    case "content-table":
      return [{ node: blocker.table, matches: {} }];
    case "dependency":
      return [{ node: blocker.node, matches: blocker.green ?? { status: "succeeded" } }];
    case "model":
      return [{ node: blocker.node, matches: { status: "over" } }];
    case "approval":
      return settlementOf(blocker.approval);
    case "platform-version":
      return [];
  }
}

/** Parks each blocked job on what unblocks it. */
export const triageUnblock: ProcessManager<Verdict & Readonly<{ job: string }>> = {
  name: "triage-unblock",
  reactions: [
    onEvent(
      job,
      ["JobBlocked"],
      ({
        path,
        event: {
          failure: { blocker },
          epoch,
        },
      }) => [
        blocker.kind === "platform-version"
          ? { type: "RequirePlatform", job: path, epoch, atLeast: blocker.atLeast }
          : { type: "ParkOn", job: path, epoch, wait: { name: waitNameOf(blocker), any: remedyFor(blocker) } },
      ],
    ),
  ],
};
