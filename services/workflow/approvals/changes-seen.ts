import type { Origin } from "../../../domain/kernel/envelope.ts";
import { approval } from "../../../domain/workflow/approval/decider.ts";
import { changesTo, type NodeChange } from "../../../projections/kernel/projection.ts";
import type { Core } from "../../kernel/core.ts";

/** The requester and the possible signers are notified of changes, even if they cannot read the approval's node. */
export const approvalsSeen =
  ({ access }: Core) =>
  async (origin: Origin, changes: readonly NodeChange[]): Promise<readonly string[]> => {
    for (const { requester, signerNeeds } of changesTo(approval, changes).flatMap(({ body }) => body?.content ?? [])) {
      if (requester === origin.actor || (await access.allows(origin, signerNeeds.permission, signerNeeds.path)))
        return ["Approval"];
    }
    return [];
  };
