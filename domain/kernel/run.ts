import type { Origin } from "./envelope.ts";
import { job } from "./job/decider.ts";
import type { Failure } from "./job/failure.ts";
import { isObject } from "./json.ts";
import { onTransition, type Reaction } from "./process-manager.ts";

/** One piece of work that a node has asked for. Its number is the node's to choose, and names one job. */
export type Run = Readonly<{ path: string; run: number }>;

export type RunCommand =
  /** With `retries`, a job that has failed is run again until it has been retried that often. */
  | (Run & Readonly<{ type: "Enqueue"; as: Origin; fingerprint?: string; retries?: number }>)
  | (Run & Readonly<{ type: "Cancel" }>)
  /** Its job has ended without being able to say so itself. */
  | (Run & Readonly<{ type: "GiveUp" }>);

export type Ending = Readonly<{ status: "Failed"; failure: Failure }> | Readonly<{ status: "Cancelled" }>;

/** Work with no live caller is done as the node's creator. */
export const creatorOf = ({ actor, onBehalfOf }: Origin): Origin => ({ actor, onBehalfOf });

/** A job that times out, loses its host too often or is cancelled runs no code at its end, so this speaks for it. */
export const onJobGivenUp = (jobType: string): Reaction<RunCommand> =>
  onTransition(job, ["JobFailed", "JobCancelled"], ({ after }): readonly RunCommand[] => {
    const input = after?.jobType === jobType ? after.input : undefined;
    if (!isObject(input) || typeof input.path !== "string" || typeof input.run !== "number") return [];
    return [{ type: "GiveUp", path: input.path, run: input.run }];
  });
