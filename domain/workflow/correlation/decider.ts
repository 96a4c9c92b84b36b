import type { Reads } from "../../kernel/access/reads.ts";
import { type Decider, type Decision, emit, nothing, refuse } from "../../kernel/decider.ts";
import type { JobStatus } from "../../kernel/job/job.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";
import {
  type ArtifactEvent,
  type Correlation,
  type CorrelationEvent,
  contentOf,
  type Death,
  deliveryTo,
  evolveCorrelation,
  evolveLink,
  nextForgotten,
  type Owner,
  withheldEvent,
} from "./correlation.ts";

const PENDING_MAX = 1_000;
const EVENT_LENGTH_MAX = 100_000;

export type CorrelationCommand =
  /** `endedOwner` is the present owner, if it has been seen to have ended. */
  | { type: "Own"; artifact: string; owner: Owner; endedOwner: string | undefined }
  /** The caller has given the id `noted` its node, and has found none for the event's id. */
  | { type: "Record"; artifact: string; event: ArtifactEvent; reads?: Reads | undefined; noted?: string | undefined }
  | { type: "Take"; job: string; step: string }
  /** `heir` is the path that a successor would get. */
  | { type: "Adopt"; death: Death; status: JobStatus; heir: string };

function adopt(
  { artifact, owner, hasPending, lastDeath, isStalled }: Correlation,
  { death, status, heir }: Extract<CorrelationCommand, { type: "Adopt" }>,
): Decision<CorrelationEvent> {
  if (!hasPending || owner?.job !== death.job) return nothing;
  // An owner that has been given up is worth another look only when there is news for it.
  const isKnown = lastDeath?.job === death.job && lastDeath.retries === death.retries;
  if (isKnown && (isStalled || lastDeath.wasAdopted)) return nothing;
  if (!isStalled && status === "failed") return emit({ type: "OwnerResumed", death });
  if (!isStalled && owner.successor) return emit({ type: "OwnerSucceeded", death, owner: { ...owner, job: heir } });
  const reason = `Events on ${artifact} wait for an owner, as ${death.job} has ended.`;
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
          return refuse("Conflict", `${artifact} has had other events since.`);
        if (JSON.stringify(event).length > EVENT_LENGTH_MAX) {
          return refuse("TooLarge", `An event may take ${EVENT_LENGTH_MAX} characters. Send a reference to the rest.`);
        }
        if (state && state.pending.length >= PENDING_MAX) {
          return refuse("TooLarge", `${PENDING_MAX} events on ${artifact} wait for their owner. Send this one later.`);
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
