import { systemClock } from "../../adapters/kernel/system-clock.ts";
import type { Clock } from "../../services/kernel/ports/clock.ts";

/** Time that runs many times faster, and can be made to jump. */
export function fastClock(factor: number): Clock & { skip(ms: number): void } {
  const startMs = Date.now();
  const origin = performance.now();
  let skippedMs = 0;
  const monotonicMs = () => (performance.now() - origin) * factor + skippedMs;
  return {
    now: () => Math.floor(startMs + monotonicMs()),
    monotonicMs,
    after: (delayMs, callback) => systemClock.after(delayMs / factor, callback),
    skip(ms) {
      skippedMs += ms;
    },
  };
}
