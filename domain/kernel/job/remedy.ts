import type { Blocker } from "./blocker.ts";
import type { Condition } from "./wait.ts";

/** An `approval` blocker is resolved when its node reaches one of these statuses. */
export const APPROVAL_ENDINGS = ["completed", "failed", "rejected", "refused"] as const;

/** Returns the wait conditions for an approval. One is met once its activity has run, or can no longer run. */
export const settlementOf = (approval: string): readonly Condition[] =>
  APPROVAL_ENDINGS.map((status) => ({ node: approval, matches: { status } }));

/** Returns the wait conditions that resolve a blocker. A platform version has none, because routing resolves it. */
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
