import type { Grant, Policy } from "./kinds.ts";
import type { ApplicableRules } from "./walk.ts";

type Roles = Grant["roles"];

const OWNERS_ROLES: Roles = { Admin: "granted" };
const NO_POLICY: Policy = {};

/** The key under which the policy is tracked. It cannot collide with a subject, because no subject is empty. */
const POLICY = "";

/**
 * The access rules at exactly one scope. Two hosts can each create a node for the same subject at a place. The later
 * event then wins for each role.
 */
export class Scope {
  /** Set only if this scope is a partition. */
  owner: string | undefined;
  #policy: Policy | undefined;
  readonly #roles = new Map<string, Roles>();
  readonly #nodes = new Map<string, Set<string>>();
  /** The log position at which the policy, or each subject's rule for a role, took effect. */
  readonly #since = new Map<string, bigint>();

  constructor(owner?: string) {
    this.owner = owner;
  }

  get policy(): Policy | undefined {
    return this.#policy;
  }

  subjects(): readonly string[] {
    return [...new Set([...(this.owner ? [this.owner] : []), ...this.#roles.keys()])];
  }

  rolesOf(subject: string): Roles | undefined {
    const stated = this.#roles.get(subject);
    if (subject !== this.owner) return stated;
    return stated ? { ...OWNERS_ROLES, ...stated } : OWNERS_ROLES;
  }

  nodesOf(subject = POLICY): readonly string[] {
    return [...(this.#nodes.get(subject) ?? [])];
  }

  /**
   * Returns the rules that apply to these subjects, or undefined if there are none. Rules made after `until` are
   * ignored, with two exceptions: denials, and grants next to an earlier break in inheritance, without which nobody
   * could read there.
   */
  rulesFor(subjects: readonly string[], until?: bigint): ApplicableRules | undefined {
    if (subjects.length === 0) return undefined;
    const isInTime = (key: string) => until === undefined || (this.#since.get(key) ?? 0n) <= until;
    const policy = isInTime(POLICY) ? this.#policy : undefined;
    const [granted, denied]: [string[], string[]] = [[], []];
    for (const subject of subjects) {
      const roles = this.rolesOf(subject);
      for (const role in roles) {
        if (roles[role] === "denied") denied.push(role);
        if (roles[role] === "granted" && (policy?.breaksInheritance || isInTime(`${subject} ${role}`)))
          granted.push(role);
      }
    }
    return policy || granted.length + denied.length > 0 ? { policy: policy ?? NO_POLICY, granted, denied } : undefined;
  }

  putPolicy(node: string, policy: Policy, position: bigint): void {
    this.#note(POLICY, node);
    if (!this.#policy) this.#since.set(POLICY, position);
    this.#policy = Object.keys(policy).length > 0 ? policy : undefined;
  }

  putRoles(node: string, subject: string, before: Roles, after: Roles, position: bigint): void {
    this.#note(subject, node);
    const kept = Object.entries(this.#roles.get(subject) ?? {}).filter(([role]) => after[role] || !before[role]);
    const changed = Object.entries(after).filter(([role, standing]) => standing !== before[role]);
    for (const [role] of changed) this.#since.set(`${subject} ${role}`, position);
    if (kept.length + changed.length > 0) this.#roles.set(subject, Object.fromEntries([...kept, ...changed]));
    else this.#roles.delete(subject);
  }

  #note(subject: string, node: string): void {
    this.#nodes.set(subject, (this.#nodes.get(subject) ?? new Set()).add(node));
  }
}
