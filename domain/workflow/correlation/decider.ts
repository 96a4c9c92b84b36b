import type { Reads } from "../../kernel/access/reads.ts";
import { type Decider, type Decision, emit, nothing, refuse } from "../../kernel/decider.ts";
import type { JobStatus } from "../../kernel/job/job.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";
import {
  type ArtifactEvent,
  type Correlation,
  type CorrelationEvent,
  contentOf,
  deliveryTo,
  evolveCorrelation,
  evolveLink,
  nextForgotten,
  type Owner,
  type OwnerEnd,
  withheldEvent,
} from "./correlation.ts";

const PENDING_MAX = 1_000;
const EVENT_LENGTH_MAX = 100_000;

export type CorrelationCommand =
  /** `endedOwner` is the current owner, if the caller found that it has ended. */
  | { type: "Own"; artifact: string; owner: Owner; endedOwner: string | undefined }
  /** The caller has stored the id `noted` in its own node, and has checked that the event's id has no such node. */
  | { type: "Record"; artifact: string; event: ArtifactEvent; reads?: Reads | undefined; noted?: string | undefined }
  | { type: "Take"; job: string; step: string }
  /** `successorJob` is the path to use if a successor is started. */
  | { type: "Adopt"; death: OwnerEnd; status: JobStatus; successorJob: string };

function adopt(
  { artifact, owner, hasPending, lastDeath, isStalled }: Correlation,
  { death, status, successorJob }: Extract<CorrelationCommand, { type: "Adopt" }>,
): Decision<CorrelationEvent> {
  if (!hasPending || owner?.job !== death.job) return nothing;
  // An abandoned artifact is reconsidered only after a new event arrives.
  const isKnown = lastDeath?.job === death.job && lastDeath.retries === death.retries;
  if (isKnown && (isStalled || lastDeath.wasAdopted)) return nothing;
  if (!isStalled && status === "failed") return emit({ type: "OwnerResumed", death });
  if (!isStalled && owner.successor)
    return emit({ type: "OwnerSucceeded", death, owner: { ...owner, job: successorJob } });
  const reason = `Events on ${artifact} are waiting for an owner, because ${death.job} has ended.`;
  return emit({ type: "ArtifactAbandoned", death, party: owner.party, reason });
}

export const correlation: Decider<Correlation, CorrelationCommand, CorrelationEvent> &
  NodeKind<Correlation, CorrelationEvent> = {
  category: "correlation",
  ...builtIn({ nodeType: "Correlation", paths: /^[^/]+\/_Correlation\/[^/]+$/, evolveListed: evolveLink }),
  body: (state) => ({ nodeType: "Correlation", content: contentOf(state) }),
  evolve: evolveCorrelation,
  withheld: (stored) =>
    stored.type === "ArtifactEventRecorded" ? { ...stored, event: withheldEvent(stored.event) } : stored,

  decide(state, command) {
    switch (command.type) {
      case "Own": {
        const { artifact, owner, endedOwner } = command;
        if (state?.owner?.job === owner.job) return nothing;
        if (state?.owner?.job === endedOwner) return emit({ type: "ArtifactOwned", artifact, owner });
        return refuse("Conflict", `${artifact} belongs to ${state?.owner?.job}, which has not ended.`);
      }
      case "Record": {
        const { artifact, event, reads } = command;
        if (state?.seenIds.includes(event.id)) return nothing;
        if (nextForgotten(state) !== command.noted)
          return refuse("Conflict", `${artifact} received other events in the meantime. Send this one again.`);
        if (JSON.stringify(event).length > EVENT_LENGTH_MAX) {
          return refuse(
            "TooLarge",
            `An event can be at most ${EVENT_LENGTH_MAX} characters long. Send a reference to the data instead.`,
          );
        }
        if (state && state.pending.length >= PENDING_MAX) {
          return refuse(
            "TooLarge",
            `${PENDING_MAX} events on ${artifact} are already waiting for their owner. Send this one later.`,
          );
        }
        return emit({ type: "ArtifactEventRecorded", artifact, event, ...(reads?.length ? { reads } : {}) });
      }
      case "Take": {
        const { job, step } = command;
        if (deliveryTo(state, job, step)) return nothing;
        if (state?.owner?.job !== job) return refuse("Conflict", `${job} does not own that artifact.`);
        if (!state.hasPending) return nothing;
        return emit({ type: "ArtifactEventTaken", job, step, hasPending: state.pending.length > 1 });
      }
      case "Adopt":
        return state ? adopt(state, command) : nothing;
    }
  },
};
