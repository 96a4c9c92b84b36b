import { mayRecoverPartition, partitionLeftWithoutAdmin } from "../../../domain/kernel/access/administrators.ts";
import { grant, group, type Standing } from "../../../domain/kernel/access/kinds.ts";
import { AccessDeniedError, BUILT_IN_ROLES, includes } from "../../../domain/kernel/access/permissions.ts";
import { collectionAbove, documentAt, parseScope } from "../../../domain/kernel/access/places.ts";
import { grantPath, groupPath, isGroup } from "../../../domain/kernel/access/subjects.ts";
import type { Decider, DomainEvent } from "../../../domain/kernel/decider.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { namespaceOf, parsePath, partitionOf } from "../../../domain/kernel/path.ts";
import type { Caller } from "../modules/operation.ts";

// Who may change the rules of a scope, and how a change is made.

export async function assign(
  caller: Caller,
  scopePath: string,
  subjectName: string,
  roleName: string,
  standing: Standing,
): Promise<void> {
  const { access } = caller.host;
  const scope = await managed(caller, parseScope(scopePath));
  const subject = await knownSubject(caller, subjectName);
  const rules = await access.rules();
  if (rules.role(partitionOf(scope), roleName) === undefined) {
    const known = [...BUILT_IN_ROLES.keys()].join(", ");
    throw new HeddleError("InvalidArgument", `There is no role ${roleName}. Use ${known}, or define it first.`);
  }
  // A revocation that changes nothing must fail, or the caller would believe that access was removed.
  if (standing === "revoked" && !rules.rolesAt(scope, subject)?.[roleName]) {
    throw new HeddleError(
      "NodeNotFound",
      `${subject} has no grant or denial of ${roleName} at ${scope}. If the role is inherited, deny it instead.`,
    );
  }
  if (standing !== "revoked") await access.places.checkScope(caller.origin, scope);
  const ruling = { scope, subject, role: roleName, standing };
  if (collectionAbove(scope)) await access.assign(ruling, caller.origin);
  else await changeSafely(caller, grant, grantPath(scope, subject), ruling);
}

export async function changeMember(
  caller: Caller,
  groupAt: string,
  type: "Add" | "Remove",
  member: string,
): Promise<void> {
  const path = parsePath(groupAt);
  if (!group.owns(path))
    throw new HeddleError("InvalidPath", `${path} is not a group's path, such as ${groupPath("acme", "editors")}.`);
  await managed(caller, partitionOf(path));
  await changeSafely(caller, group, path, { type, member: await knownSubject(caller, member) });
}

/** Makes a change that may take rights away, unless it would leave a partition with no administrator. */
export function changeSafely<State, Command, Event extends DomainEvent>(
  caller: Caller,
  kind: Decider<State, Command, Event>,
  path: string,
  command: Command,
): Promise<void> {
  const { access } = caller.host;
  const partitionName = partitionOf(path);
  const change = () => access.change(kind, path, command, caller.origin);
  const topNamespaces = [
    partitionName,
    `${partitionName}/_Access`,
    `${partitionName}/_Role`,
    `${partitionName}/_Group`,
  ];
  if (!topNamespaces.includes(namespaceOf(path))) return change();
  return access.inTurn(async () => {
    const rules = await access.rules();
    const circumstances = { path, revision: 0, actor: caller.origin.actor, nowMs: 0 };
    const decision = kind.decide(rules.stateOf(path) as State | null, command, circumstances);
    const abandoned = "events" in decision && partitionLeftWithoutAdmin(rules, path, decision.events);
    if (!abandoned) return change();
    const which = abandoned === partitionName ? `the partition ${abandoned}` : "a partition that uses this group";
    throw new HeddleError(
      "Conflict",
      `That would leave nobody to administer ${which}. Make someone else its Admin first.`,
    );
  });
}

export async function knownSubject(caller: Caller, name: string): Promise<string> {
  const { access } = caller.host;
  const subject = parsePath(name);
  if ((await access.rules()).hasSubject(subject)) return subject;
  throw new HeddleError("NodeNotFound", `There is no ${isGroup(subject) ? "group" : "user or service"} ${subject}.`);
}

/** A partition's Admins manage all of it, so that no cap or break in inheritance can lock them out permanently. */
export async function manages(caller: Caller, scope: string): Promise<boolean> {
  const { access } = caller.host;
  const rules = await access.rules();
  const { actor, token } = caller.origin;
  const administers = (path: string) =>
    includes(rules.permissions(actor, path, "uncapped"), "All") &&
    (!token || includes(rules.permissions(actor, path), "Api"));
  if (administers(partitionOf(scope)) || mayRecoverPartition(rules, actor, partitionOf(scope))) return true;
  // A rule on a document's node applies at all of its places, so being Admin of only one of them is not enough.
  return administers(scope) && (!documentAt(scope) || access.allowsByRules(caller.origin, "All", scope));
}

/** Returns the scope if the caller manages it, and otherwise throws `AccessDenied`. */
export async function managed(caller: Caller, scope: string): Promise<string> {
  const { access } = caller.host;
  if (await manages(caller, scope)) return scope;
  // This may create the partition, with the caller as its owner.
  await access.require(caller.origin, "All", scope);
  if (await manages(caller, scope)) return scope;
  throw new AccessDeniedError(caller.origin.actor, "All", scope);
}
