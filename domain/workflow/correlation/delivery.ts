import { onTransition, type ProcessManager } from "../../kernel/process-manager.ts";
import type { Death, Owner } from "./correlation.ts";
import { correlation } from "./decider.ts";

export type DeliveryCommand =
  /** Until the pending events are taken, or the owner has ended and must be adopted. */
  | { type: "Watch"; link: string; owner: string; revision: number }
  | { type: "Resume"; death: Death }
  | { type: "StartSuccessor"; predecessor: string; owner: Owner; jobType: string; artifact: string };

/** An owner takes its events by itself. This sees to it that there is one alive to do so. */
export const delivery: ProcessManager<DeliveryCommand> = {
  name: "correlation",
  reactions: [
    onTransition(
      correlation,
      ["ArtifactOwned", "ArtifactEventRecorded", "OwnerResumed", "OwnerSucceeded"],
      ({ path, revision, event, after }): DeliveryCommand[] => {
        if (!after?.owner || !after.hasPending) return [];
        const { owner, artifact } = after;
        const watch = { type: "Watch", link: path, owner: owner.job, revision } as const;
        if (event.type === "OwnerResumed") return [{ type: "Resume", death: event.death }, watch];
        if (event.type !== "OwnerSucceeded" || !owner.successor) return [watch];
        return [
          { type: "StartSuccessor", predecessor: event.death.job, owner, jobType: owner.successor, artifact },
          watch,
        ];
      },
    ),
  ],
};
