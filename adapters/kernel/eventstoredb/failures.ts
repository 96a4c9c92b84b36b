import { setTimeout as sleep } from "node:timers/promises";
import { AccessDeniedError, MaxAppendSizeExceededError, StreamDeletedError, UnknownError } from "@eventstore/db-client";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";

const GRPC_INVALID_ARGUMENT = 3;
const FIRST_PAUSE_MS = 20;
const PAUSE_MS_MAX = 1_000;

/** Returns the error to report if a retry cannot help. Any other error is treated as transient. */
export function asRefusal(error: unknown): HeddleError | undefined {
  if (error instanceof HeddleError) return error;
  const options = { cause: error };
  if (error instanceof AccessDeniedError) {
    const advice = "Check the user and password in its URL. By default, only members of $admins can follow $all.";
    return new HeddleError("AccessDenied", `EventStoreDB denied access. ${advice}`, options);
  }
  if (error instanceof MaxAppendSizeExceededError) {
    const message = `EventStoreDB accepts at most ${error.maxAppendSize} bytes in an append. Set its MaxAppendSize to 1 MiB or more.`;
    return new HeddleError("TooLarge", message, options);
  }
  if (error instanceof StreamDeletedError) {
    const message = `The stream ${error.streamName} has been tombstoned in EventStoreDB, and can never be used again.`;
    return new HeddleError("InvalidArgument", message, options);
  }
  if (error instanceof UnknownError && error.code === GRPC_INVALID_ARGUMENT) {
    return new HeddleError("InvalidArgument", `EventStoreDB refused the request: ${messageOf(error)}`, options);
  }
  return undefined;
}

export const timeoutError = (timeoutMs: number): Error => new Error(`no answer within ${timeoutMs} ms`);

/** Waits longer after each failure, with jitter so that callers do not retry together. The signal ends the wait. */
export async function pauseAfter(failures: number, signal?: AbortSignal): Promise<void> {
  const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** failures, PAUSE_MS_MAX);
  await sleep(pauseMs * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {});
}
