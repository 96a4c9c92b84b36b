import { ReadSet, type Reads, readsOf } from "../../kernel/access/reads.ts";
import { isService, OWNER_ID, SYSTEM_ID } from "../../kernel/access/subjects.ts";
import type { Origin, Recorded } from "../../kernel/envelope.ts";
import { UNBLOCK } from "../../kernel/job/blocker.ts";
import { job } from "../../kernel/job/decider.ts";
import { onEvent, onTransition, type ProcessManager } from "../../kernel/process-manager.ts";
import { correlation } from "../correlation/decider.ts";
import type { FlagCommand, Notice } from "./flag.ts";

/** A failed child job, with the read record of everything that its message may quote. */
export type FailedChild = Readonly<{ type: "Hold"; person: string; child: string; message: string; reads: Reads }>;

export type Flagging = (Exclude<FlagCommand, { type: "Hold" }> | FailedChild) & Readonly<{ subject: string }>;

/**
 * The parent's readers see the flag, so it quotes the failure only if the child read nothing that the parent did not.
 */
export function noticeOf({ person, child, message, reads }: FailedChild, parentsReads: Reads): Notice {
  const why = new ReadSet(reads).beyond(parentsReads).length === 0 ? `: ${message}` : ". That job says why.";
  return { person, trouble: "unheard", message: `It did not wait for ${child}, which failed${why}` };
}

/** The person who is responsible for some work. If a service started the work by itself, that is the host's owner. */
export function personBehind({ actor, onBehalfOf = actor }: Origin): string {
  return onBehalfOf === SYSTEM_ID || isService(onBehalfOf) ? OWNER_ID : onBehalfOf;
}

const raise = ({ path, revision }: Recorded, notice: Notice): Flagging[] => [
  { type: "Raise", subject: path, notice, asOf: revision },
];

const clear = ({ path, revision }: Recorded): Flagging[] => [{ type: "Clear", subject: path, asOf: revision }];

/**
 * Flags a stuck job for its launcher, and clears the flag when the job continues. A parent is expected to handle its
 * children's failures, so a fan-out raises at most one flag. Children whose type is in `flaggedAlone` are the
 * exception, and get their own flag.
 */
export const retryThenFlag = (flaggedAlone: ReadonlySet<string>): ProcessManager<Flagging> => ({
  name: "retry-then-flag",
  reactions: [
    onTransition(job, ["JobFailed", "JobBlocked"], (transition): Flagging[] => {
      const { type, failure } = transition.event;
      // Routing handles this blocker, and records the required version on the job.
      if (type === "JobBlocked" && failure.blocker.kind === "platform-version") return [];
      const person = personBehind(transition.created);
      const parent = transition.after?.parent;
      if (type === "JobFailed" && parent !== undefined && !flaggedAlone.has(transition.after?.jobType ?? "")) {
        const child = transition.path;
        const reads = readsOf(child, transition.after ?? {});
        return [{ type: "Hold", subject: parent, person, child, message: failure.message, reads }];
      }
      return raise(transition, {
        person,
        trouble: type === "JobFailed" ? "failed" : "blocked",
        message: failure.message,
      });
    }),
    {
      ...onEvent(job, ["JobSucceeded"], ({ path, revision, event }): Flagging[] =>
        event.leftChildren ? [{ type: "RaiseHeld", subject: path, asOf: revision }] : [],
      ),
      mentions: `"leftChildren":true`,
    },
    onEvent(job, ["JobRetried", "JobCancelled"], clear),
    {
      ...onEvent(job, ["JobWaitEnded"], (recorded) => (recorded.event.name.startsWith(UNBLOCK) ? clear(recorded) : [])),
      mentions: UNBLOCK,
    },
    onEvent(correlation, ["ArtifactAbandoned"], (recorded) =>
      raise(recorded, { person: recorded.event.party, trouble: "unheard", message: recorded.event.reason }),
    ),
    onEvent(correlation, ["ArtifactOwned", "OwnerResumed", "OwnerSucceeded"], clear),
  ],
});
