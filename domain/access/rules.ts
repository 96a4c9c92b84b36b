import type { DomainEvent } from "../decider.ts";
import type { Origin } from "../envelope.ts";
import { ADMIN_PARTITION, DEFAULT_PARTITION, idOf, namespaceOf, partitionOf } from "../path.ts";
import {
  accessKinds,
  type Grant,
  type Group,
  grant,
  group,
  type Identity,
  identity,
  type Partition,
  type Policy,
  policy,
  type Role,
  type Standing,
} from "./kinds.ts";
import { BUILT_IN_ROLES, EVERY_PERMISSION, includes, type Permissions, setOf } from "./permissions.ts";
import {
  ANONYMOUS,
  BUILT_IN_IDENTITIES,
  INGEST_SERVICE,
  identityPath,
  isGroup,
  isService,
  OWNER_ID,
  PUBLIC,
  rolePath,
  SYSTEM_ID,
} from "./subjects.ts";

type Scope = { readonly grants: Map<string, Grant>; policy: Policy | undefined };

type Caps = "capped" | "uncapped" | "by token";

const READ = setOf(["Read"]);
const OWNERS_ROLES: Grant["roles"] = { Admin: "granted" };

/** Everything that bears on access, folded from its events, and the one rule that every check applies to it. */
export class Rules {
  readonly #states = new Map<string, unknown>(
    [ADMIN_PARTITION, DEFAULT_PARTITION].map((name) => [name, { owner: OWNER_ID }]),
  );
  readonly #scopes = new Map<string, Scope>([ADMIN_PARTITION, DEFAULT_PARTITION].map((name) => [name, newScope()]));
  /** For each subject, the groups of which it is a direct member. */
  readonly #memberships = new Map<string, Set<string>>();
  readonly #subjects = new Map<string, readonly string[]>();

  apply(path: string, event: DomainEvent): void {
    this.#put(path, accessKinds.find((one) => one.owns(path))?.evolve(this.stateOf(path), event));
  }

  /** What `look` finds in the rules as they would be after these events. The rules stay as they are. */
  supposing<Found>(path: string, events: readonly DomainEvent[], look: () => Found): Found {
    const before = this.stateOf(path);
    try {
      for (const event of events) this.apply(path, event);
      return look();
    } finally {
      if (events.length > 0) this.#put(path, before);
    }
  }

  /** The state of an access node, or null. */
  stateOf(path: string): unknown {
    return this.#states.get(path) ?? null;
  }

  /** Those who can change the rules of a whole partition, or could once they were enabled. */
  *administrators(partition: string): Generator<string> {
    const administers = (id: string) => {
      const held = (caps: Caps) => this.#verdict(this.#membershipsOf(id), partition, caps);
      // A service has no way in but a token.
      return includes(held("uncapped"), "All") && (!isService(id) || includes(held("capped"), "Api"));
    };
    // The owner nearly always is one, which saves looking at everyone.
    const owner = this.partition(partition)?.owner;
    if (owner && this.identity(owner) && (partition === ADMIN_PARTITION || administers(owner))) yield owner;
    for (const id of this.identityIds()) if (id !== owner && id !== INGEST_SERVICE && administers(id)) yield id;
  }

  partition(name: string): Partition | undefined {
    return this.#states.get(name) as Partition | undefined;
  }

  identity(id: string): Identity | undefined {
    return BUILT_IN_IDENTITIES.includes(id)
      ? { name: id, disabled: false }
      : (this.#states.get(identityPath(id)) as Identity);
  }

  /** In the order of their creation. */
  identityIds(): readonly string[] {
    const created = [...this.#states.keys()].filter((path) => identity.owns(path));
    return [...BUILT_IN_IDENTITIES, ...created.map(idOf)];
  }

  /** Every place at which a verdict may differ from the one just above. */
  scopes(): readonly string[] {
    return [...this.#scopes.keys()];
  }

  hasSubject(subject: string): boolean {
    if (isGroup(subject)) return group.owns(subject) && this.#states.has(subject);
    return subject === PUBLIC || subject === ANONYMOUS || this.identity(subject) !== undefined;
  }

  role(partition: string, name: string): Permissions | undefined {
    const builtIn = BUILT_IN_ROLES.get(name);
    if (builtIn !== undefined) return builtIn;
    const custom = this.#states.get(rolePath(partition, name)) as Role | undefined;
    return custom && setOf(custom.permissions);
  }

  /** What is said of one subject at exactly this scope. */
  rolesAt(scope: string, subject: string): Grant["roles"] | undefined {
    const stated = this.#scopes.get(scope)?.grants.get(subject)?.roles;
    if (scope !== partitionOf(scope) || this.partition(scope)?.owner !== subject) return stated;
    return stated ? { ...OWNERS_ROLES, ...stated } : OWNERS_ROLES;
  }

  /** The subjects of which anything is said at exactly this scope. */
  subjectsAt(scope: string): readonly string[] {
    const owner = scope === partitionOf(scope) ? this.partition(scope)?.owner : undefined;
    return [...new Set([...(owner ? [owner] : []), ...(this.#scopes.get(scope)?.grants.keys() ?? [])])];
  }

  policyAt(scope: string): Policy {
    return this.#scopes.get(scope)?.policy ?? {};
  }

  /**
   * Walks from the partition to the path. At each scope the roles granted there are added, and then those denied
   * there are removed. A cap on the way limits the outcome, unless it is the cap itself that is to be changed.
   * Roles count for a token only where they give Api.
   */
  permissions(actor: string, path: string, caps: Caps = "capped"): Permissions {
    // The owner's place at the head of the platform is configuration, so no grant can lock everyone out.
    if (actor === SYSTEM_ID || (actor === OWNER_ID && partitionOf(path) === ADMIN_PARTITION)) return EVERY_PERMISSION;
    const subjects = this.#subjectsOf(actor);
    return subjects.length === 0 ? 0 : this.#verdict(subjects, path, caps);
  }

  #verdict(subjects: readonly string[], path: string, caps: Caps): Permissions {
    const partition = partitionOf(path);
    const roles = new Set<string>();
    let cap = EVERY_PERMISSION;
    let open = 0;
    for (let end = partition.length; end >= 0; end = end === path.length ? -1 : endOfSegment(path, end + 1)) {
      const at = path.slice(0, end);
      const scope = this.#scopes.get(at);
      if (!scope) continue;
      if (scope.policy?.breaksInheritance) {
        roles.clear();
        cap = EVERY_PERMISSION;
        open = 0;
      }
      if (scope.policy?.cap && caps !== "uncapped") cap &= setOf(scope.policy.cap);
      if (scope.policy?.publicRead) open = READ;
      this.#eachRole(at, subjects, "granted", (role) => roles.add(role));
      this.#eachRole(at, subjects, "denied", (role) => roles.delete(role));
    }
    let held = 0;
    for (const role of roles) held |= this.role(partition, role) ?? 0;
    return caps === "by token" && !includes(held & cap, "Api") ? open : (held & cap) | open;
  }

  permissionsOf({ actor, token }: Origin, path: string): Permissions {
    return this.permissions(actor, path, token ? "by token" : "capped");
  }

  #eachRole(scope: string, subjects: readonly string[], standing: Standing, visit: (role: string) => void): void {
    for (const subject of subjects) {
      const roles = this.rolesAt(scope, subject);
      for (const role in roles) if (roles[role] === standing) visit(role);
    }
  }

  /** None for an identity that is unknown or disabled, which may thus do nothing at all. */
  #subjectsOf(actor: string): readonly string[] {
    const known = this.#subjects.get(actor);
    if (known) return known;
    if (actor !== ANONYMOUS && this.identity(actor)?.disabled !== false) return [];
    const subjects = this.#membershipsOf(actor);
    this.#subjects.set(actor, subjects);
    return subjects;
  }

  #membershipsOf(actor: string): readonly string[] {
    const subjects = new Set(actor === ANONYMOUS || isService(actor) ? [actor, ANONYMOUS] : [actor, PUBLIC, ANONYMOUS]);
    // A set visits what is added to it on the way, and each member once, so groups may nest and even form a ring.
    for (const subject of subjects) for (const path of this.#memberships.get(subject) ?? []) subjects.add(path);
    return [...subjects];
  }

  #scope(path: string): Scope {
    const scope = this.#scopes.get(path) ?? newScope();
    this.#scopes.set(path, scope);
    return scope;
  }

  #put(path: string, after: unknown): void {
    const kind = accessKinds.find((one) => one.owns(path));
    const before = this.stateOf(path);
    if (after) this.#states.set(path, after);
    else this.#states.delete(path);
    this.#subjects.clear();
    if (kind === group) this.#regroup(path, before as Group | null, after as Group | null);
    else if (kind === policy) this.#scope(namespaceOf(path)).policy = (after as Policy | null) ?? undefined;
    else if (kind === grant) {
      const { scope, subject } = (after ?? before) as Grant;
      if (after) this.#scope(scope).grants.set(subject, after as Grant);
      else this.#scope(scope).grants.delete(subject);
    } else if (path === partitionOf(path)) this.#scope(path);
  }

  #regroup(path: string, before: Group | null, after: Group | null): void {
    for (const member of before?.members ?? []) this.#memberships.get(member)?.delete(path);
    for (const member of after?.members ?? [])
      this.#memberships.set(member, (this.#memberships.get(member) ?? new Set()).add(path));
  }
}

const newScope = (): Scope => ({ grants: new Map(), policy: undefined });

function endOfSegment(path: string, start: number): number {
  const slash = path.indexOf("/", start);
  return slash < 0 ? path.length : slash;
}
