import type { Policy } from "./kinds.ts";
import { EVERY_PERMISSION, includes, listOf, type Permissions, setOf } from "./permissions.ts";

export type Caps = "capped" | "uncapped" | "by token";

/** One scope on the way to a document. Grants and policies made there after the position `until` do not count. */
export type Step = Readonly<{ scope: string; until?: bigint | undefined }>;

/** The rules of one scope that apply to one caller. */
export type ApplicableRules = Readonly<{ policy: Policy; granted: readonly string[]; denied: readonly string[] }>;

export type Range = Readonly<{ least: Permissions; most: Permissions }>;

const READ = setOf(["Read"]);

/**
 * Computes permissions along a chain of scopes. Each scope adds the roles granted there, and then removes those denied
 * there. A token gets the roles' permissions only where these include Api.
 */
export function effectivePermissions(
  chain: readonly ApplicableRules[],
  permissionsOf: (role: string) => Permissions | undefined,
  caps: Caps,
): Permissions {
  const roles = new Set<string>();
  let cap = EVERY_PERMISSION;
  let open = 0;
  for (const { policy, granted, denied } of chain) {
    if (policy.breaksInheritance) {
      roles.clear();
      cap = EVERY_PERMISSION;
      open = 0;
    }
    if (policy.cap && caps !== "uncapped") cap &= setOf(policy.cap);
    if (policy.publicRead) open = READ;
    for (const role of granted) roles.add(role);
    for (const role of denied) roles.delete(role);
  }
  let held = 0;
  for (const role of roles) held |= permissionsOf(role) ?? 0;
  return caps === "by token" && !includes(held & cap, "Api") ? open : (held & cap) | open;
}

/**
 * A chain of scopes starts with `above`, or restarts at a break in inheritance. In the worst case it then includes
 * every denial and cap in `below`, and in the best case every grant.
 */
export function rangeOf(
  above: readonly ApplicableRules[],
  below: readonly ApplicableRules[],
  outcome: (chain: readonly ApplicableRules[]) => Permissions,
): Range {
  const cap = below.reduce((all, { policy }) => (policy.cap ? all & setOf(policy.cap) : all), EVERY_PERMISSION);
  const every = (roles: "granted" | "denied") => [...new Set(below.flatMap((applicable) => applicable[roles]))];
  const worst: ApplicableRules = { policy: { cap: listOf(cap) }, granted: [], denied: every("denied") };
  const publicRead = below.some(({ policy }) => policy.publicRead);
  const best: ApplicableRules = { policy: { publicRead }, granted: every("granted"), denied: [] };
  const starts = [above, ...below.filter(({ policy }) => policy.breaksInheritance).map((applicable) => [applicable])];
  return {
    least: starts.reduce((least, start) => least & outcome([...start, worst]), EVERY_PERMISSION),
    most: starts.reduce((most, start) => most | outcome([...start, best]), 0),
  };
}
