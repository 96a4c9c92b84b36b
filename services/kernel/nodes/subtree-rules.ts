import type { Assignment, Policy, Standing } from "../../../domain/kernel/access/kinds.ts";
import { BUILT_IN_ROLES } from "../../../domain/kernel/access/permissions.ts";
import { collectionAbove } from "../../../domain/kernel/access/places.ts";
import type { Rules } from "../../../domain/kernel/access/rules.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { matches } from "../../../domain/kernel/json.ts";
import { isWithin, partitionOf } from "../../../domain/kernel/path.ts";
import type { Caller } from "./writing.ts";

// What becomes of the access rules inside a subtree that is deleted, moved or copied.

type Ruling = Omit<Assignment, "scope"> & Readonly<{ standing: Standing }>;

/** The rules that are in force at exactly one scope. */
export type ScopeRules = Readonly<{ scope: string; policy: Policy; rulings: readonly Ruling[] }>;

/** Drops fields that are undefined or false, so that equivalent policies compare equal. */
const inForce = (stated: Policy): Policy => Object.fromEntries(Object.entries(stated).filter(([, value]) => value));

const isEmpty = (rules: ScopeRules): boolean => rules.rulings.length === 0 && Object.keys(rules.policy).length === 0;

function rulesAt(rules: Rules, scope: string): ScopeRules {
  const rulings = rules
    .subjectsAt(scope)
    .flatMap((subject) =>
      Object.entries(rules.rolesAt(scope, subject) ?? {}).map(([role, standing]) => ({ subject, role, standing })),
    );
  return {
    scope,
    policy: inForce(rules.policyAt(scope)),
    rulings: rulings.filter((one) => one.standing !== "revoked"),
  };
}

export async function rulesWithin({ host }: Caller, root: string): Promise<readonly ScopeRules[]> {
  const rules = await host.access.rules();
  // Documents never move or copy with a subtree. Neither do the rules of their places, which contain file names.
  const scopes = rules
    .scopes()
    .filter((scope) => isWithin(scope, root) && collectionAbove(scope) === collectionAbove(root));
  return scopes.map((scope) => rulesAt(rules, scope)).filter((one) => !isEmpty(one));
}

const restrictionsOf = ({ scope, policy, rulings }: ScopeRules): ScopeRules => ({
  scope,
  policy: inForce({ ...policy, publicRead: false }),
  rulings: rulings.filter(({ standing }) => standing === "denied"),
});

/**
 * A copy keeps the restrictions of its original, but not its grants. Grants are copied only where inheritance is
 * broken, because nobody could read the copy there without them.
 */
export function rulesForCopy(all: readonly ScopeRules[]): readonly ScopeRules[] {
  const breaks = all.filter((one) => one.policy.breaksInheritance);
  return all
    .map((one) => {
      const keepsGrants = breaks.some(({ scope }) => isWithin(one.scope, scope));
      return { ...restrictionsOf(one), ...(keepsGrants && { rulings: one.rulings }) };
    })
    .filter((one) => !isEmpty(one));
}

async function write({ host, origin }: Caller, scope: string, rulings: readonly Ruling[], wanted: Policy | undefined) {
  if (wanted) await host.access.setPolicy(scope, wanted, origin);
  for (const ruling of rulings) await host.access.assign({ scope, ...ruling }, origin);
}

/**
 * Revokes the grants and public read access inside a subtree, so that later nodes there do not inherit them.
 * Restrictions remain, because the nodes' history remains. Returns whether anything was revoked.
 */
export async function endGrants(caller: Caller, root: string): Promise<boolean> {
  let endedAny = false;
  for (const one of await rulesWithin(caller, root)) {
    const granted = one.rulings.filter(({ standing }) => standing === "granted");
    const revoked = granted.map((ruling) => ({ ...ruling, standing: "revoked" as const }));
    await write(caller, one.scope, revoked, one.policy.publicRead ? restrictionsOf(one).policy : undefined);
    endedAny ||= granted.length > 0 || one.policy.publicRead === true;
  }
  return endedAny;
}

/** Returns the wanted rules that a scope does not have yet. Throws if they contradict its existing rules. */
function lacking(wanted: ScopeRules, present: ScopeRules): ScopeRules {
  const standingOf = ({ subject, role }: Ruling) =>
    present.rulings.find((one) => matches(one, { subject, role }))?.standing;
  const rulings = wanted.rulings.filter((ruling) => standingOf(ruling) !== ruling.standing);
  const policy = matches(present.policy, wanted.policy) ? {} : wanted.policy;
  const replacesPolicy = Object.keys(policy).length > 0 && !matches(policy, present.policy);
  if (!replacesPolicy && !rulings.some(standingOf)) return { ...wanted, policy, rulings };
  throw new HeddleError(
    "Conflict",
    `The access rules at ${wanted.scope} contradict the rules that would come with the nodes. Change them, or choose another target.`,
  );
}

/**
 * Creates the rules at their new scopes before any node arrives. `occupied` lists the nodes already at the target. It
 * throws if a new rule would apply to one of them.
 */
export async function carryRules(
  caller: Caller,
  carried: readonly ScopeRules[],
  relocate: (path: string) => string,
  occupied: readonly string[],
): Promise<void> {
  const { access } = caller.host;
  const rules = await access.rules();
  const changes: ScopeRules[] = [];
  for (const one of carried) {
    const scope = relocate(one.scope);
    const change = lacking({ ...one, scope }, rulesAt(rules, scope));
    if (isEmpty(change)) continue;
    await access.require(caller.origin, "All", scope);
    const custom = change.rulings.find(({ role }) => !BUILT_IN_ROLES.has(role))?.role;
    if (custom && partitionOf(scope) !== partitionOf(one.scope)) {
      throw new HeddleError(
        "InvalidArgument",
        `A rule at ${one.scope} uses the role ${custom}, which exists only in its partition. Revoke that rule first.`,
      );
    }
    if (occupied.some((path) => isWithin(path, scope))) {
      throw new HeddleError(
        "NodeAlreadyExists",
        `The access rules of ${one.scope} would change who may use the nodes at ${scope}. Choose an empty target.`,
      );
    }
    changes.push(change);
  }
  for (const { scope, rulings, policy } of changes) {
    await write(caller, scope, rulings, Object.keys(policy).length > 0 ? policy : undefined);
  }
}
