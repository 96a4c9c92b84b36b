import type { Clock } from "../../services/kernel/ports/clock.ts";

/** Node fires a timer at once if its delay is longer than this. */
const TIMER_MS_MAX = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonicMs: () => performance.now(),
  after(delayMs, callback) {
    if (delayMs <= 0) {
      const immediate = setImmediate(callback);
      return () => clearImmediate(immediate);
    }
    let timer: NodeJS.Timeout;
    const arm = (leftMs: number) => {
      timer =
        leftMs > TIMER_MS_MAX ? setTimeout(arm, TIMER_MS_MAX, leftMs - TIMER_MS_MAX) : setTimeout(callback, leftMs);
    };
    arm(delayMs);
    return () => clearTimeout(timer);
  },
};
