import { withheldMessage } from "../../../domain/kernel/access/reads.ts";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import type { Failure } from "../../../domain/kernel/job/failure.ts";
import type { Job } from "../../../domain/kernel/job/job.ts";
import { isObject, type Json, jsonFault } from "../../../domain/kernel/json.ts";
import { blockerOf } from "./blocked.ts";

const MESSAGE_LENGTH_MAX = 2_000;

/** Throw this from a job when a retry cannot help. The job fails at once, even if it has attempts left. */
export class FinalError extends Error {
  override readonly name = "FinalError";
}

/** Runs a check that no retry could make pass, and rethrows its failure as a `FinalError`. */
export function final<Value>(check: () => Value): Value {
  try {
    return check();
  } catch (error) {
    throw new FinalError(messageOf(error));
  }
}

/** An abandoned handler is left awaiting this promise. It never rejects, so no `catch` can swallow a park. */
export const forever = (): Promise<never> => new Promise(() => {});

/** Prevents an unhandled rejection from ending the process, since a handler may start a call and await it later. */
export function awaitedLater<Value>(promise: Promise<Value>): Promise<Value> {
  promise.catch(() => {});
  return promise;
}

/** Compares by name, because a user's module may have its own copy of Heddle. */
export const isFinal = (error: unknown): boolean => isObject(error) && error.name === "FinalError";

export const failureOf = (error: unknown): Failure => ({
  message: messageOf(error).slice(0, MESSAGE_LENGTH_MAX),
  code: isObject(error) && typeof error.code === "string" ? error.code : undefined,
  blocker: blockerOf(error),
});

/** Returns a value as JSON. Throws if storing it would change it, since a resumed job would then see another value. */
export function asJson(value: unknown, what: string): Json | undefined {
  const fault = value === undefined ? undefined : jsonFault(value, "it");
  if (fault) throw new HeddleError("ValidationFailed", `${what} must be plain JSON, but ${fault}.`);
  return value as Json | undefined;
}

/** Returns a deep copy of a value. State is shared with the cache, so callers must be given a copy. */
export const copyOf = <Value>(value: Json | undefined): Value =>
  typeof value === "object" ? JSON.parse(JSON.stringify(value)) : (value as Value);

/** Returns the result of a job that has ended, or throws if it failed, was cancelled or is withheld. */
export function resultOf<Result>(path: string, { status, result, failure, isWithheld }: Job): Result {
  if (isWithheld) throw new HeddleError("AccessDenied", withheldMessage(path));
  if (status === "succeeded") return copyOf(result);
  const why = status === "cancelled" ? "was cancelled." : `failed: ${failure?.message}`;
  throw new HeddleError("JobFailed", `${path} ${why}`);
}
