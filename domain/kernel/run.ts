import type { Origin } from "./envelope.ts";
import { job } from "./job/decider.ts";
import type { Failure } from "./job/failure.ts";
import { isObject } from "./json.ts";
import { onTransition, type Reaction } from "./process-manager.ts";

/** One piece of work that a node has requested. The node chooses the number, which identifies one job. */
export type Run = Readonly<{ path: string; run: number }>;

/** What a node's process manager asks `NodeRuns` to do with a run, such as enqueue or cancel its job. */
export type RunCommand =
  /** With `retries`, a failed job is retried until it has been retried that many times. */
  | (Run & Readonly<{ type: "Enqueue"; as: Origin; fingerprint?: string; retries?: number }>)
  | (Run & Readonly<{ type: "Cancel" }>)
  /** Reports a job that ended without being able to update its node. */
  | (Run & Readonly<{ type: "GiveUp" }>);

export type Ending = Readonly<{ status: "Failed"; failure: Failure }> | Readonly<{ status: "Cancelled" }>;

/** Returns the origin for background work, which runs as the node's creator. */
export const creatorOf = ({ actor, onBehalfOf }: Origin): Origin => ({ actor, onBehalfOf });

/**
 * Emits `GiveUp` when a job fails or is cancelled. A job that times out, loses its host too often or is cancelled runs
 * no code at its end, so it cannot report that itself.
 */
export const onJobGivenUp = (jobType: string): Reaction<RunCommand> =>
  onTransition(job, ["JobFailed", "JobCancelled"], ({ after }): readonly RunCommand[] => {
    const input = after?.jobType === jobType ? after.input : undefined;
    if (!isObject(input) || typeof input.path !== "string" || typeof input.run !== "number") return [];
    return [{ type: "GiveUp", path: input.path, run: input.run }];
  });
