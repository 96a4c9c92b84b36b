import { delayAfter, type RetryPolicy } from "../../domain/kernel/job/retry-policy.ts";
import { type Clock, pause } from "./ports/clock.ts";
import type { EventLog } from "./ports/event-log.ts";
import type { Warn } from "./ports/warn.ts";

export type Surroundings = Readonly<{ log: EventLog; clock: Clock; warn: Warn; signal: AbortSignal }>;

const PERSISTENCE: RetryPolicy = { attemptsMax: Number.MAX_SAFE_INTEGER, firstDelayMs: 100, delayMaxMs: 30_000 };

/** Retries the work with backoff until it succeeds or the host stops. */
export async function persist({ clock, warn, signal }: Surroundings, what: string, work: () => Promise<unknown>) {
  for (let attempt = 1; !signal.aborted; attempt++) {
    try {
      return void (await work());
    } catch (error) {
      if (!signal.aborted) warn(`Could not ${what}`, error);
      await pause(clock, delayAfter(attempt, PERSISTENCE), signal);
    }
  }
}
