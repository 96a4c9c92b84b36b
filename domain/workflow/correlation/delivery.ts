import { onTransition, type ProcessManager } from "../../kernel/process-manager.ts";
import type { Owner, OwnerEnd } from "./correlation.ts";
import { correlation } from "./decider.ts";

export type DeliveryCommand =
  /** Watches until the pending events are taken, or until the owner ends and the artifact must be adopted. */
  | { type: "Watch"; link: string; owner: string; revision: number }
  | { type: "Resume"; death: OwnerEnd }
  | { type: "StartSuccessor"; predecessor: string; owner: Owner; jobType: string; artifact: string };

/** An owner fetches its own events. This process makes sure that pending events have a live owner. */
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
