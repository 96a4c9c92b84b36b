import { setMaxListeners } from "node:events";

export type Cancel = () => void;

/** The only source of time for services, so that specs can simulate it. */
export interface Clock {
  /** Wall time, which may jump and differs between hosts. */
  now(): number;
  /** For measuring how long something took here. */
  monotonicMs(): number;
  /** Calls back once, no sooner than the delay. With no delay, it calls once pending promises have settled. */
  after(delayMs: number, callback: () => void): Cancel;
}

/** Calls back once the wall time has come, even if the clock was set back meanwhile. */
export function at(clock: Clock, dueMs: number, callback: () => void): Cancel {
  let cancel: Cancel;
  const arm = () => {
    cancel = clock.after(Math.max(0, dueMs - clock.now()), () => (clock.now() < dueMs ? arm() : callback()));
  };
  arm();
  return () => cancel();
}

/** Resolves after the delay, or as soon as the signal aborts. */
export function pause(clock: Clock, delayMs: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  setMaxListeners(0, signal); // In an outage many pause on one signal, which Node would report as a leak.
  return new Promise((resolve) => {
    const end = () => {
      cancel();
      signal.removeEventListener("abort", end);
      resolve();
    };
    const cancel = clock.after(delayMs, end);
    signal.addEventListener("abort", end);
  });
}
