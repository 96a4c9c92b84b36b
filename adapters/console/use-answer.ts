import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Followed, useChanges } from "./changes.ts";

export type Answer<Value> =
  | Readonly<{ status: "loading" }>
  | Readonly<{ status: "ready"; value: Value }>
  | Readonly<{ status: "failed"; error: unknown; askAgain: () => void }>;

/** After an answer, a page rests this many times as long as it took, so that it cannot keep a busy host busier. */
const REST_FACTOR = 2;
const REST_MAX_MS = 2_000;

/** Asks one at a time. Requests that come meanwhile are covered by one further answer. */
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
      const restMs = Math.min((performance.now() - startedMs) * REST_FACTOR, REST_MAX_MS);
      await new Promise((resolve) => setTimeout(resolve, restMs));
    }
    state.isAsking = false;
  }
  const stop = () => {
    state.isStopped = true;
  };
  return { askAgain, stop };
}

/**
 * Asks the host, and again whenever what is followed changes, or rights do. `inputs` is all that the
 * question depends on, as JSON: when it changes, the old answer is no longer shown.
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
