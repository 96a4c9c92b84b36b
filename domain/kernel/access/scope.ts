import type { Grant, Policy } from "./kinds.ts";
import type { Said } from "./walk.ts";

type Roles = Grant["roles"];

const OWNERS_ROLES: Roles = { Admin: "granted" };
const NO_POLICY: Policy = {};

/** Stands in the place of a subject, none of which is empty. */
const POLICY = "";

/**
 * What is said at exactly one scope. Two hosts may each make a node for the same subject at a place, and then the
 * later word on each role holds.
 */
export class Scope {
  /** Of a partition. */
  owner: string | undefined;
  #policy: Policy | undefined;
  readonly #roles = new Map<string, Roles>();
  readonly #nodes = new Map<string, Set<string>>();
  /** The position in the log from which the policy, or a subject's standing in a role, has held. */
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
   * Nothing, if no word here bears on these subjects. Of what came after `until`, only denials count, and the grants
   * beside an earlier break in inheritance, since nobody could read there without them.
   */
  saysTo(subjects: readonly string[], until?: bigint): Said | undefined {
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
