import type { DomainEvent } from "../decider.ts";
import { namespaceOf, partitionOf } from "../path.ts";
import { group } from "./kinds.ts";
import type { Rules } from "./rules.ts";
import { isGroup } from "./subjects.ts";

/** An administrator who is disabled is better than none, as a global admin can enable them again. */
const CARE = { none: 0, disabled: 1, enabled: 2 } as const;

function careOf(rules: Rules, partition: string): number {
  let care: number = CARE.none;
  for (const id of rules.administrators(partition)) {
    if (!rules.identity(id)?.disabled) return CARE.enabled;
    care = CARE.disabled;
  }
  return care;
}

/** A group may be named by any partition, and every other access node bears on its own. */
function partitionsAffectedBy(rules: Rules, path: string): readonly string[] {
  if (group.owns(path)) {
    return rules.scopes().filter((scope) => namespaceOf(scope) === "" && rules.subjectsAt(scope).some(isGroup));
  }
  return [partitionOf(path)];
}

/** The partition that would lose its last administrator by these events on an access node. */
export function partitionAbandonedBy(rules: Rules, path: string, events: readonly DomainEvent[]): string | undefined {
  return partitionsAffectedBy(rules, path).find(
    (partition) => rules.supposing(path, events, () => careOf(rules, partition)) < careOf(rules, partition),
  );
}

/**
 * Changes on two hosts may each leave one administrator, and together none. The partition's owner may then name a new
 * one.
 */
export const isLastResort = (rules: Rules, actor: string, partition: string): boolean =>
  rules.partition(partition)?.owner === actor &&
  rules.identity(actor)?.disabled === false &&
  careOf(rules, partition) === CARE.none;
