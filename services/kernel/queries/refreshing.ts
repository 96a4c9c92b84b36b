import { Observable } from "rxjs";
import { hasCode } from "../../../domain/kernel/errors.ts";

export const RETRY_DELAY_MS = 1_000;

/**
 * Calls `ask` whenever `changes$` emits, and emits each answer that differs from the previous one. Changes during a
 * call cause one more call. After an outage it waits for `backOff` and asks again. The client uses this too.
 */
export function answers$<Answer>(
  changes$: Observable<unknown>,
  ask: () => Promise<Answer>,
  backOff: (signal: AbortSignal, error: unknown) => Promise<void>,
): Observable<Answer> {
  return new Observable((subscriber) => {
    const unsubscribed = new AbortController();
    let isStale = false;
    let isAsking = false;
    let delivered: string | undefined;

    async function deliver(): Promise<void> {
      const answer = await ask();
      const [before, now] = [delivered, JSON.stringify(answer)];
      delivered = now;
      if (now !== before) subscriber.next(answer);
    }

    async function recover(error: unknown): Promise<void> {
      if (subscriber.closed || hasCode(error, "Closed")) return subscriber.complete();
      if (!hasCode(error, "Unavailable") && !hasCode(error, "UnknownOutcome")) return subscriber.error(error);
      isStale = true;
      await backOff(unsubscribed.signal, error);
    }

    async function refresh(): Promise<void> {
      isStale = true;
      if (isAsking) return;
      isAsking = true;
      while (isStale && !subscriber.closed) {
        isStale = false;
        await deliver().catch(recover);
      }
      isAsking = false;
    }

    subscriber.add(() => unsubscribed.abort());
    return changes$.subscribe({
      next: refresh,
      error: (error) => subscriber.error(error),
      complete: () => subscriber.complete(),
    });
  });
}
