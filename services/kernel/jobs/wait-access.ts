import type { Origin } from "../../../domain/kernel/envelope.ts";
import type { Condition } from "../../../domain/kernel/job/wait.ts";
import type { Kernel } from "../kernel.ts";

/** Requires Read on everything that a wait watches, because the end of the wait reveals something about it. */
export async function requireReadableTargets(
  { access }: Kernel,
  origin: Origin,
  conditions: readonly Condition[],
): Promise<void> {
  for (const one of conditions) {
    if ("node" in one) await access.require(origin, "Read", one.node);
    if ("holds" in one && one.actor !== origin.actor) await access.require(origin, "Read", one.path);
  }
}
