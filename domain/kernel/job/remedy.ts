import type { Blocker } from "./blocker.ts";
import type { Condition } from "./wait.ts";

/** The statuses of its node that end the blocker `approval`. */
export const APPROVAL_ENDINGS = ["completed", "failed", "rejected", "refused"] as const;

/** One of these holds once the activity has run, or never will. */
export const settlementOf = (approval: string): readonly Condition[] =>
  APPROVAL_ENDINGS.map((status) => ({ node: approval, matches: { status } }));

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
