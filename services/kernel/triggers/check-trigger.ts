import { HeddleError } from "../../../domain/kernel/errors.ts";
import { checkImmediate } from "../../../domain/kernel/trigger/immediate.ts";
import type { NodeTrigger } from "../../../domain/kernel/trigger/node-trigger.ts";

/** Refuses a trigger that could never enqueue its job. */
export function checkTrigger(trigger: NodeTrigger, toInput: unknown): void {
  if (typeof trigger?.fires !== "function") {
    throw new HeddleError("InvalidArgument", "A trigger is Type.created(), Type.changed(predicate) or Type.deleted().");
  }
  checkImmediate(toInput, "A trigger's input function");
}
