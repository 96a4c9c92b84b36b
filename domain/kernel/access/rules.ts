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
  type StoredPolicy,
} from "./kinds.ts";
import { BUILT_IN_ROLES, EVERY_PERMISSION, includes, type Permissions, setOf } from "./permissions.ts";
import { Scope } from "./scope.ts";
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
import { type ApplicableRules, type Caps, effectivePermissions, type Range, rangeOf, type Step } from "./walk.ts";

/** The state of all access nodes, folded from their events. Every access check computes its permissions here. */
export class Rules {
  readonly #states = new Map<string, unknown>(
    [ADMIN_PARTITION, DEFAULT_PARTITION].map((name) => [name, { owner: OWNER_ID }]),
  );
  readonly #scopes = new Map([ADMIN_PARTITION, DEFAULT_PARTITION].map((name) => [name, new Scope(OWNER_ID)]));
  /** For each subject, the groups of which it is a direct member. */
  readonly #memberships = new Map<string, Set<string>>();
  readonly #subjects = new Map<string, readonly string[]>();

  apply(path: string, event: DomainEvent, position = 0n): void {
    this.#put(path, accessKinds.find((one) => one.owns(path))?.evolve(this.stateOf(path), event), position);
  }

  /** Calls `look` with these events applied temporarily, and returns its result. */
  withEvents<Found>(path: string, events: readonly DomainEvent[], look: () => Found): Found {
    const before = this.stateOf(path);
    try {
      for (const event of events) this.apply(path, event);
      return look();
    } finally {
      if (events.length > 0) this.#put(path, before, 0n);
    }
  }

  /** The state of an access node, or null. */
  stateOf(path: string): unknown {
    return this.#states.get(path) ?? null;
  }

  /** Yields the identities that can change the rules of a whole partition, including disabled ones. */
  *administrators(partition: string): Generator<string> {
    const administers = (id: string) => {
      const held = (caps: Caps) => this.#verdict(this.#membershipsOf(id), partition, caps);
      // A service can sign in only with a token, which needs the Api permission.
      return includes(held("uncapped"), "All") && (!isService(id) || includes(held("capped"), "Api"));
    };
    // The owner is nearly always an administrator, so checking them first usually avoids a scan of all identities.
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

  /** Returns the ids in order of creation. */
  identityIds(): readonly string[] {
    const created = [...this.#states.keys()].filter((path) => identity.owns(path));
    return [...BUILT_IN_IDENTITIES, ...created.map(idOf)];
  }

  /** Returns every scope at which permissions may differ from those of its parent. */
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

  /** Returns the roles that are granted, denied or revoked for one subject at exactly this scope. */
  rolesAt(scope: string, subject: string): Grant["roles"] | undefined {
    return this.#scopes.get(scope)?.rolesOf(subject);
  }

  /** Returns the subjects that have a rule at exactly this scope. */
  subjectsAt(scope: string): readonly string[] {
    return this.#scopes.get(scope)?.subjects() ?? [];
  }

  policyAt(scope: string): Policy {
    return this.#scopes.get(scope)?.policy ?? {};
  }

  /**
   * Returns the nodes that store a subject's roles at a scope. Without a subject, returns those that store its policy.
   */
  nodesAt(scope: string, subject?: string): readonly string[] {
    return this.#scopes.get(scope)?.nodesOf(subject) ?? [];
  }

  /** Returns all partitions, and every other scope that has a rule which applies to the actor. */
  scopesFor(actor: string): readonly string[] {
    const subjects = this.#subjectsOf(actor);
    return this.scopes().filter((path) => path === partitionOf(path) || this.#scopes.get(path)?.rulesFor(subjects));
  }

  /**
   * Applies the rules from the partition down to the path. Caps limit the result, unless the caller passes "uncapped"
   * to check who may change a cap.
   */
  permissions(actor: string, path: string, caps: Caps = "capped"): Permissions {
    if (isUnrestricted(actor, path)) return EVERY_PERMISSION;
    return this.#verdict(this.#subjectsOf(actor), path, caps);
  }

  permissionsOf(origin: Origin, path: string): Permissions {
    return this.permissions(origin.actor, path, capsOf(origin));
  }

  /** Like `permissionsOf`, for a chain of scopes that starts at a partition and need not form one path. */
  permissionsAlong(origin: Origin, steps: readonly Step[]): Permissions {
    const partition = steps[0]?.scope ?? "";
    if (isUnrestricted(origin.actor, partition)) return EVERY_PERMISSION;
    const applicable = this.#rulesAlong(this.#subjectsOf(origin.actor), steps);
    return effectivePermissions(applicable, (role) => this.role(partition, role), capsOf(origin));
  }

  /** Returns the minimum and maximum permissions of the caller below a root, for any order of the scopes inside it. */
  rangeBelow(origin: Origin, root: string, inside: readonly string[]): Range {
    if (isUnrestricted(origin.actor, root)) return { least: EVERY_PERMISSION, most: EVERY_PERMISSION };
    const subjects = this.#subjectsOf(origin.actor);
    const below = inside.flatMap((scope) => this.#scopes.get(scope)?.rulesFor(subjects) ?? []);
    const outcome = (applicable: readonly ApplicableRules[]) =>
      effectivePermissions(applicable, (role) => this.role(partitionOf(root), role), capsOf(origin));
    return rangeOf(this.#rulesDownTo(subjects, root), below, outcome);
  }

  #verdict(subjects: readonly string[], path: string, caps: Caps): Permissions {
    return effectivePermissions(this.#rulesDownTo(subjects, path), (role) => this.role(partitionOf(path), role), caps);
  }

  #rulesDownTo(subjects: readonly string[], path: string): readonly ApplicableRules[] {
    const all: ApplicableRules[] = [];
    for (let end = endOfSegment(path, 0); end >= 0; end = end === path.length ? -1 : endOfSegment(path, end + 1)) {
      const applicable = this.#scopes.get(path.slice(0, end))?.rulesFor(subjects);
      if (applicable) all.push(applicable);
    }
    return all;
  }

  #rulesAlong(subjects: readonly string[], steps: readonly Step[]): readonly ApplicableRules[] {
    return steps.flatMap(({ scope, until }) => this.#scopes.get(scope)?.rulesFor(subjects, until) ?? []);
  }

  /** An unknown or disabled identity has no subjects, and therefore no permissions. */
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
    // Iterating a Set also visits members added meanwhile, each once, so groups may be nested or even cyclic.
    for (const subject of subjects) for (const path of this.#memberships.get(subject) ?? []) subjects.add(path);
    return [...subjects];
  }

  #scope(path: string): Scope {
    const scope = this.#scopes.get(path) ?? new Scope();
    this.#scopes.set(path, scope);
    return scope;
  }

  #put(path: string, after: unknown, position: bigint): void {
    const kind = accessKinds.find((one) => one.owns(path));
    const before = this.stateOf(path);
    if (after) this.#states.set(path, after);
    else this.#states.delete(path);
    this.#subjects.clear();
    if (kind === group) this.#regroup(path, before as Group | null, after as Group | null);
    else if (kind === policy) {
      const { scope = namespaceOf(path), ...stated } = (after ?? {}) as StoredPolicy;
      this.#scope(scope).putPolicy(path, stated, position);
    } else if (kind === grant) {
      const { scope, subject } = (after ?? before) as Grant;
      const [was, is] = [(before as Grant | null)?.roles ?? {}, (after as Grant | null)?.roles ?? {}];
      this.#scope(scope).putRoles(path, subject, was, is, position);
    } else if (path === partitionOf(path)) this.#scope(path).owner = (after as Partition | null)?.owner;
  }

  #regroup(path: string, before: Group | null, after: Group | null): void {
    for (const member of before?.members ?? []) this.#memberships.get(member)?.delete(path);
    for (const member of after?.members ?? [])
      this.#memberships.set(member, (this.#memberships.get(member) ?? new Set()).add(path));
  }
}

/** The owner's rights in the Admin partition are fixed, so that no change of rules can lock everyone out. */
const isUnrestricted = (actor: string, path: string): boolean =>
  actor === SYSTEM_ID || (actor === OWNER_ID && partitionOf(path) === ADMIN_PARTITION);

const capsOf = ({ token }: Origin): Caps => (token ? "by token" : "capped");

function endOfSegment(path: string, start: number): number {
  const slash = path.indexOf("/", start);
  return slash < 0 ? path.length : slash;
}
