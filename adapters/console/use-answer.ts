import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Followed, useChanges } from "./changes.ts";

export type Answer<Value> =
  | Readonly<{ status: "loading" }>
  | Readonly<{ status: "ready"; value: Value }>
  | Readonly<{ status: "failed"; error: unknown; askAgain: () => void }>;

/**
 * After a response, a page waits this many times as long as the request took, so that it cannot overload a busy host.
 */
const PAUSE_FACTOR = 2;
const PAUSE_MAX_MS = 2_000;

/** Sends one request at a time. All the refreshes that are asked for meanwhile share one more request. */
function asker<Value>(ask: () => Promise<Value>, deliver: (answer: Answer<Value>) => void) {
  const state = { isStale: false, isAsking: false, isStopped: false };
  async function askAgain(): Promise<void> {
    state.isStale = true;
    if (state.isAsking) return;
    state.isAsking = true;
    while (state.isStale && !state.isStopped) {
      state.isStale = false;
      const startedMs = performance.now();
      const answer = await ask().then(
        (value): Answer<Value> => ({ status: "ready", value }),
        (error): Answer<Value> => ({ status: "failed", error, askAgain }),
      );
      if (!state.isStopped) deliver(answer);
      const pauseMs = Math.min((performance.now() - startedMs) * PAUSE_FACTOR, PAUSE_MAX_MS);
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
    state.isAsking = false;
  }
  const stop = () => {
    state.isStopped = true;
  };
  return { askAgain, stop };
}

/**
 * Loads data from the host, and reloads it whenever the followed nodes or the user's rights change. `inputs` lists
 * everything that the request depends on, as JSON. When it changes, the old result is no longer shown.
 */
export function useAnswer<Value>(
  ask: () => Promise<Value>,
  inputs: readonly unknown[],
  followed: Followed = [],
): Answer<Value> {
  const question = JSON.stringify(inputs);
  const changes = useChanges(followed);
  const [latest, setLatest] = useState<{ question: string; answer: Answer<Value> }>();
  const current = useRef(ask);
  current.current = ask;
  const { askAgain, stop } = useMemo(
    () =>
      asker(
        () => current.current(),
        (answer) => setLatest({ question, answer }),
      ),
    [question],
  );
  useEffect(() => stop, [stop]);
  useEffect(() => void askAgain(), [askAgain, changes]);
  return latest?.question === question ? latest.answer : { status: "loading" };
}

export const valueIn = <Value>(answer: Answer<Value>): Value | undefined =>
  answer.status === "ready" ? answer.value : undefined;
