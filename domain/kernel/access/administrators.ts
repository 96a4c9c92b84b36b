import type { DomainEvent } from "../decider.ts";
import { namespaceOf, partitionOf } from "../path.ts";
import { group } from "./kinds.ts";
import type { Rules } from "./rules.ts";
import { isGroup } from "./subjects.ts";

/** A disabled administrator is better than none, because a global admin can enable them again. */
const ADMIN_COVERAGE = { none: 0, disabled: 1, enabled: 2 } as const;

function adminCoverageOf(rules: Rules, partition: string): number {
  let coverage: number = ADMIN_COVERAGE.none;
  for (const id of rules.administrators(partition)) {
    if (!rules.identity(id)?.disabled) return ADMIN_COVERAGE.enabled;
    coverage = ADMIN_COVERAGE.disabled;
  }
  return coverage;
}

/** Any partition can grant roles to a group. Every other access node affects only its own partition. */
function partitionsAffectedBy(rules: Rules, path: string): readonly string[] {
  if (group.owns(path)) {
    return rules.scopes().filter((scope) => namespaceOf(scope) === "" && rules.subjectsAt(scope).some(isGroup));
  }
  return [partitionOf(path)];
}

/** Returns the partition that would lose its last administrator if these events were applied to an access node. */
export function partitionLeftWithoutAdmin(
  rules: Rules,
  path: string,
  events: readonly DomainEvent[],
): string | undefined {
  return partitionsAffectedBy(rules, path).find(
    (partition) =>
      rules.withEvents(path, events, () => adminCoverageOf(rules, partition)) < adminCoverageOf(rules, partition),
  );
}

/**
 * Concurrent changes on two hosts can each look safe and together remove every administrator. The partition's owner may
 * then appoint a new one.
 */
export const mayRecoverPartition = (rules: Rules, actor: string, partition: string): boolean =>
  rules.partition(partition)?.owner === actor &&
  rules.identity(actor)?.disabled === false &&
  adminCoverageOf(rules, partition) === ADMIN_COVERAGE.none;
