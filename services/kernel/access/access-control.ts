import { z } from "zod";
import { isLastResort, partitionAbandonedBy } from "../../../domain/kernel/access/administrators.ts";
import {
  type Grant,
  grant,
  group,
  type Identity,
  identity,
  type Policy,
  partition,
  policy,
  role,
  type Standing,
} from "../../../domain/kernel/access/kinds.ts";
import {
  AccessDeniedError,
  BUILT_IN_ROLES,
  includes,
  listOf,
  PERMISSIONS,
  type Permission,
} from "../../../domain/kernel/access/permissions.ts";
import { collectionAbove, dependsOnPlaces, documentAt, parseScope } from "../../../domain/kernel/access/places.ts";
import {
  ANONYMOUS,
  grantPath,
  groupPath,
  identityPath,
  isGroup,
  PUBLIC,
  policyPath,
  rolePath,
  SYSTEM_ID,
  serviceId,
} from "../../../domain/kernel/access/subjects.ts";
import type { Decider, DomainEvent } from "../../../domain/kernel/decider.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { ADMIN_PARTITION, namespaceOf, parsePath, parseSegment, partitionOf } from "../../../domain/kernel/path.ts";
import type { Access } from "./access.ts";

const permissionList = z.array(z.enum(PERMISSIONS));
const policySchema = z.strictObject({
  cap: permissionList.optional(),
  breaksInheritance: z.boolean().optional(),
  publicRead: z.boolean().optional(),
});
const identityName = z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}@.+_-]{0,199}$/u, "Use letters, digits and @ . + _ -");

/** What is said at exactly one scope. */
export type ScopeRules = Readonly<{ policy: Policy; grants: readonly Omit<Grant, "scope">[] }>;

/** `mesh.access`. Identities and partitions are for global admins to create; the rest is up to each partition. */
export class AccessControl {
  readonly #access: Access;
  readonly #origin: Origin;

  constructor(access: Access, origin: Origin) {
    this.#access = access;
    this.#origin = origin;
  }

  /** The user gets a partition of the same name, and is its Admin. */
  async createUser(userId: string, { name = userId }: { name?: string | undefined } = {}): Promise<void> {
    const id = await this.#newIdentity(parseArgument(identityName, userId, "A user's id").normalize());
    // The partition comes first: it refuses a name that would make the user Admin of somebody else's data.
    await this.#createPartition(id, id);
    await this.#access.change(identity, identityPath(id), { type: "Create", name }, this.#origin);
  }

  /** Gives its id, which is `service:` and the name. It may do nothing until it is granted a role. */
  async createService(name: string): Promise<string> {
    const id = await this.#newIdentity(serviceId(parseArgument(identityName, name, "A service's name").normalize()));
    await this.#access.change(identity, identityPath(id), { type: "Create", name }, this.#origin);
    return id;
  }

  /** A disabled identity may do nothing. Its grants stay, for when it is enabled again. */
  async setDisabled(id: string, disabled: boolean): Promise<void> {
    await this.#requireGlobalAdmin();
    const path = identityPath(parseSegment(id, "identity"));
    await this.#access.change(identity, path, { type: disabled ? "Disable" : "Enable" }, this.#origin);
  }

  async identities(): Promise<readonly (Partial<Identity> & { id: string })[]> {
    await this.#access.require(this.#origin, "Read", identityPath("*"));
    const rules = await this.#access.rules();
    return rules.identityIds().map((id) => ({ id, ...rules.identity(id) }));
  }

  /** Only the owner has any right in it: a global admin who names another has none. Default: the caller. */
  async createPartition(
    name: string,
    { owner = this.#origin.actor }: { owner?: string | undefined } = {},
  ): Promise<void> {
    await this.#requireGlobalAdmin();
    await this.#createPartition(parseSegment(name, "partition"), await this.#subject(owner));
  }

  /** All of them for a global admin, and otherwise those that the caller can read. */
  async partitions(): Promise<readonly Readonly<{ name: string; owner: string }>[]> {
    const rules = await this.#access.rules();
    const seesAll = await this.#access.allows(this.#origin, "All", ADMIN_PARTITION);
    return rules.scopes().flatMap((name) => {
      const found = name === partitionOf(name) && rules.partition(name);
      return found && (seesAll || includes(rules.permissionsOf(this.#origin, name), "Read"))
        ? [{ name, ...found }]
        : [];
    });
  }

  /** Gives its path, by which grants and other groups name it. */
  async createGroup(partitionName: string, name: string): Promise<string> {
    const path = groupPath(
      await this.#managed(parseSegment(partitionName, "partition")),
      parseSegment(name, "group name"),
    );
    if (!group.owns(path)) throw new HeddleError("InvalidPath", `The name ${name} is kept for a policy. Take another.`);
    await this.#access.change(group, path, { type: "Create" }, this.#origin);
    return path;
  }

  addMember(groupAt: string, member: string): Promise<void> {
    return this.#changeMember(groupAt, "Add", member);
  }

  removeMember(groupAt: string, member: string): Promise<void> {
    return this.#changeMember(groupAt, "Remove", member);
  }

  /** Defines or redefines a role for the grants of one partition. */
  async defineRole(partitionName: string, roleName: string, permissions: readonly Permission[]): Promise<void> {
    const name = parseArgument(identityName, roleName, "A role's name").normalize();
    if (BUILT_IN_ROLES.has(name)) throw new HeddleError("InvalidArgument", `The role ${name} is built in.`);
    const path = rolePath(await this.#managed(parseSegment(partitionName, "partition")), name);
    await this.#change(role, path, { permissions: parseArgument(permissionList, permissions, "A role") });
  }

  grant(scope: string, subject: string, roleName: string): Promise<void> {
    return this.#assign(scope, subject, roleName, "granted");
  }

  /** Takes the role away at and below the scope, wherever it came from. The subject's other roles stay. */
  deny(scope: string, subject: string, roleName: string): Promise<void> {
    return this.#assign(scope, subject, roleName, "denied");
  }

  /** Undoes a grant or a denial that was made at exactly this scope. */
  revoke(scope: string, subject: string, roleName: string): Promise<void> {
    return this.#assign(scope, subject, roleName, "revoked");
  }

  /** Replaces the scope's policy. An empty one has no effect. */
  async setPolicy(scope: string, wanted: Policy): Promise<void> {
    const managed = await this.#managed(parseScope(scope));
    const parsed = parseArgument(policySchema, wanted, "A policy");
    if (Object.values(parsed).some(Boolean)) await this.#access.places.checkScope(this.#origin, managed);
    if (collectionAbove(managed)) await this.#access.setPolicy(managed, parsed, this.#origin);
    else await this.#change(policy, policyPath(managed), parsed);
  }

  async rulesAt(scope: string): Promise<ScopeRules> {
    const path = parseScope(scope);
    if (!(await this.#manages(path))) await this.#access.require(this.#origin, "Read", path);
    const rules = await this.#access.rules();
    const grants = rules.subjectsAt(path).map((subject) => ({ subject, roles: { ...rules.rolesAt(path, subject) } }));
    return { policy: rules.policyAt(path), grants };
  }

  /** The caller's own. Those who manage a scope may ask for anyone's. */
  async permissions(scope: string, actor = this.#origin.actor): Promise<readonly Permission[]> {
    const path = parseScope(scope);
    if (actor !== this.#origin.actor && !(await this.#manages(path)))
      throw new AccessDeniedError(this.#origin.actor, "All", path);
    const whose = actor === this.#origin.actor ? this.#origin : { actor };
    if (!dependsOnPlaces(path)) return listOf((await this.#access.rules()).permissionsOf(whose, path));
    const held = await Promise.all(PERMISSIONS.map((one) => this.#access.places.allows(whose, one, path)));
    return PERMISSIONS.filter((_, index) => held[index]);
  }

  async #assign(scopePath: string, subjectName: string, roleName: string, standing: Standing): Promise<void> {
    const scope = await this.#managed(parseScope(scopePath));
    const subject = await this.#subject(subjectName);
    const rules = await this.#access.rules();
    if (rules.role(partitionOf(scope), roleName) === undefined) {
      const known = [...BUILT_IN_ROLES.keys()].join(", ");
      throw new HeddleError("InvalidArgument", `There is no role ${roleName}. Use ${known}, or define it first.`);
    }
    // A revocation that would change nothing must not pass for one that took access away.
    if (standing === "revoked" && !rules.rolesAt(scope, subject)?.[roleName]) {
      throw new HeddleError(
        "NodeNotFound",
        `Nothing is said of ${subject} as ${roleName} at ${scope}. If it is inherited, deny it.`,
      );
    }
    if (standing !== "revoked") await this.#access.places.checkScope(this.#origin, scope);
    const ruling = { scope, subject, role: roleName, standing };
    if (collectionAbove(scope)) await this.#access.assign(ruling, this.#origin);
    else await this.#change(grant, grantPath(scope, subject), ruling);
  }

  async #changeMember(groupAt: string, type: "Add" | "Remove", member: string): Promise<void> {
    const path = parsePath(groupAt);
    if (!group.owns(path))
      throw new HeddleError("InvalidPath", `A group's path is such as ${groupPath("acme", "editors")}.`);
    await this.#managed(partitionOf(path));
    await this.#change(group, path, { type, member: await this.#subject(member) });
  }

  /** Makes a change that may take rights away, unless it would leave a partition with no administrator. */
  #change<State, Command, Event extends DomainEvent>(
    kind: Decider<State, Command, Event>,
    path: string,
    command: Command,
  ): Promise<void> {
    const partitionName = partitionOf(path);
    const change = () => this.#access.change(kind, path, command, this.#origin);
    const topNamespaces = [
      partitionName,
      `${partitionName}/_Access`,
      `${partitionName}/_Role`,
      `${partitionName}/_Group`,
    ];
    if (!topNamespaces.includes(namespaceOf(path))) return change();
    return this.#access.inTurn(async () => {
      const rules = await this.#access.rules();
      const circumstances = { path, revision: 0, actor: this.#origin.actor, nowMs: 0 };
      const decision = kind.decide(rules.stateOf(path) as State | null, command, circumstances);
      const abandoned = "events" in decision && partitionAbandonedBy(rules, path, decision.events);
      if (!abandoned) return change();
      const which = abandoned === partitionName ? `the partition ${abandoned}` : "a partition that uses this group";
      throw new HeddleError(
        "Conflict",
        `That would leave nobody to administer ${which}. Make someone else its Admin first.`,
      );
    });
  }

  async #createPartition(name: string, owner: string): Promise<void> {
    const existing = (await this.#access.rules()).partition(name);
    if (!existing) await this.#access.change(partition, name, { type: "Create", owner }, this.#origin);
    else if (existing.owner !== owner)
      throw new HeddleError("NodeAlreadyExists", `The partition ${name} belongs to someone else.`);
  }

  async #newIdentity(id: string): Promise<string> {
    await this.#requireGlobalAdmin();
    const isTaken = [PUBLIC, ANONYMOUS, SYSTEM_ID].includes(id) || (await this.#access.rules()).identity(id);
    if (isTaken) throw new HeddleError("NodeAlreadyExists", `The id ${id} is taken.`);
    return id;
  }

  async #subject(name: string): Promise<string> {
    const subject = parsePath(name);
    if ((await this.#access.rules()).hasSubject(subject)) return subject;
    throw new HeddleError("NodeNotFound", `There is no ${isGroup(subject) ? "group" : "user or service"} ${subject}.`);
  }

  /** A partition's Admins manage all of it, so that no cap or break in inheritance can lock them out for good. */
  async #manages(scope: string): Promise<boolean> {
    const rules = await this.#access.rules();
    const { actor, token } = this.#origin;
    const administers = (path: string) =>
      includes(rules.permissions(actor, path, "uncapped"), "All") &&
      (!token || includes(rules.permissions(actor, path), "Api"));
    if (administers(partitionOf(scope)) || isLastResort(rules, actor, partitionOf(scope))) return true;
    // A rule on a document's node holds at all of its places, so the Admin of one of them must not make it.
    return administers(scope) && (!documentAt(scope) || this.#access.allowsByRules(this.#origin, "All", scope));
  }

  async #managed(scope: string): Promise<string> {
    if (await this.#manages(scope)) return scope;
    // This may create the partition, with the caller as its owner.
    await this.#access.require(this.#origin, "All", scope);
    if (await this.#manages(scope)) return scope;
    throw new AccessDeniedError(this.#origin.actor, "All", scope);
  }

  #requireGlobalAdmin(): Promise<void> {
    return this.#access.require(this.#origin, "All", ADMIN_PARTITION);
  }
}
