import { z } from "zod";
import { type Grant, type Policy, policy, role, type Standing } from "../../../domain/kernel/access/kinds.ts";
import {
  AccessDeniedError,
  BUILT_IN_ROLES,
  listOf,
  PERMISSIONS,
  type Permission,
} from "../../../domain/kernel/access/permissions.ts";
import { collectionAbove, dependsOnPlaces, parseScope } from "../../../domain/kernel/access/places.ts";
import { policyPath, rolePath } from "../../../domain/kernel/access/subjects.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { parseSegment } from "../../../domain/kernel/path.ts";
import { call } from "../modules/operation.ts";
import { flag, path, text } from "../modules/shapes.ts";
import { directory, parseName } from "./directory.ts";
import { assign, changeSafely, managed, manages } from "./management.ts";

/** The policy and grants that are set at exactly one scope. */
export type ScopeRules = Readonly<{ policy: Policy; grants: readonly Omit<Grant, "scope">[] }>;

const scope = path.describe("The path at which the rule applies, such as acme/claims.");
const permissions = z.array(z.enum(PERMISSIONS));
const policyFields = {
  cap: permissions.optional().describe("The maximum permissions that anyone can have at this path and below it."),
  breaksInheritance: flag.optional().describe("Ignore the roles and caps that are set above this path."),
  publicRead: flag.optional().describe("Let everyone read at this path and below it, regardless of the cap."),
};
const policySchema = z.object(policyFields);

function describeRules({ policy, grants }: ScopeRules): string {
  const lines = grants.flatMap(({ subject, roles }) =>
    Object.entries(roles).map(([role, standing]) => `${subject}: ${role} ${standing}`),
  );
  if (Object.keys(policy).length > 0) lines.push(`Policy: ${JSON.stringify(policy)}`);
  return lines.join("\n") || "No rules are set at this scope.";
}

const assignment = (verb: string, standing: Standing, outcome: string, summary: string) =>
  call(`POST /access/${verb}`, {
    summary,
    args: {
      scope,
      subject: text.describe("A user's id, a service's id or a group's path."),
      role: text.describe("The role's name, such as Viewer, Editor or Admin."),
    },
    access: "checked inside",
    method: (caller) => (scope: string, subject: string, roleName: string) =>
      assign(caller, scope, subject, roleName, standing),
    command: {
      usage: `access ${verb} <scope> <subject> <role>`,
      print: (_, { scope, subject, role }) => `${subject} ${outcome} ${role} at ${scope}.`,
    },
  });

/** Each partition manages its own roles, grants and policies. */
const rules = {
  /** Grants a role to a user, a service or a group, at the scope and below it. */
  grant: assignment("grant", "granted", "has", "Grant a role at a path and below it"),

  /** Denies a role at the scope and below it, even if it is inherited. The subject keeps its other roles. */
  deny: assignment("deny", "denied", "is denied", "Deny a role at a path and below it"),

  /** Removes a grant or a denial that was made at exactly this scope. */
  revoke: assignment(
    "revoke",
    "revoked",
    "is no longer granted or denied",
    "Remove a grant or a denial that was made at exactly this path",
  ),

  /** Defines or redefines a role for the grants of one partition. */
  defineRole: call("PUT /access/roles", {
    summary: "Define a role for one partition",
    args: {
      partition: text.describe("The partition in which the role can be granted."),
      name: text.describe("The role's name."),
      permissions: permissions.describe("The permissions that the role gives."),
    },
    access: "checked inside",
    method:
      (caller) =>
      async (partitionName: string, roleName: string, held: readonly Permission[]): Promise<void> => {
        const name = parseName(roleName, "A role's name");
        if (BUILT_IN_ROLES.has(name))
          throw new HeddleError("InvalidArgument", `The role ${name} is built in. Choose another name.`);
        const path = rolePath(await managed(caller, parseSegment(partitionName, "partition")), name);
        await changeSafely(caller, role, path, { permissions: [...held] });
      },
    command: { usage: "access role <partition> <name> <permissions...>", print: (_, { name }) => `Defined ${name}.` },
  }),

  /** Replaces the scope's policy. An empty one has no effect. */
  setPolicy: call("PUT /access/policy", {
    summary: "Replace the policy at a path; an empty policy removes it",
    args: { scope },
    options: policyFields,
    access: "checked inside",
    method:
      (caller) =>
      async (scope: string, wanted: Policy): Promise<void> => {
        const path = await managed(caller, parseScope(scope));
        const parsed = parseArgument(policySchema, wanted, "A policy");
        if (Object.values(parsed).some(Boolean)) await caller.host.access.places.checkScope(caller.origin, path);
        if (collectionAbove(path)) await caller.host.access.setPolicy(path, parsed, caller.origin);
        else await changeSafely(caller, policy, policyPath(path), parsed);
      },
    command: { usage: "access policy <scope>", print: (_, { scope }) => `Set the policy of ${scope}.` },
  }),

  /** Returns the grants, denials and policy that are set at exactly this scope, without inherited ones. */
  rulesAt: call("GET /access/rules", {
    summary: "Show the grants, denials and policy that are set at exactly one path",
    args: { scope },
    output: z.object({
      policy: policySchema,
      grants: z.array(z.object({ subject: text, roles: z.record(text, z.enum(["granted", "denied", "revoked"])) })),
    }),
    access: "checked inside",
    method:
      (caller) =>
      async (scope: string): Promise<ScopeRules> => {
        const { host, origin } = caller;
        const path = parseScope(scope);
        if (!(await manages(caller, path))) await host.access.require(origin, "Read", path);
        const rules = await host.access.rules();
        const grants = rules
          .subjectsAt(path)
          .map((subject) => ({ subject, roles: { ...rules.rolesAt(path, subject) } }));
        return { policy: rules.policyAt(path), grants };
      },
    command: { usage: "access show <scope>", print: describeRules },
  }),

  /** Returns the caller's permissions at a path. A caller who manages the scope can ask for another identity's. */
  permissions: call("GET /access/permissions", {
    summary: "Show the permissions that you or another identity have at a path",
    args: {
      scope: path.describe("The path to check."),
      actor: text.optional().describe("The user or service to check. Default: you."),
    },
    output: permissions,
    access: "checked inside",
    method:
      (caller) =>
      async (scope: string, actor: string = caller.origin.actor): Promise<readonly Permission[]> => {
        const { host, origin } = caller;
        const path = parseScope(scope);
        if (actor !== origin.actor && !(await manages(caller, path)))
          throw new AccessDeniedError(origin.actor, "All", path);
        const whose = actor === origin.actor ? origin : { actor };
        if (!dependsOnPlaces(path)) return listOf((await host.access.rules()).permissionsOf(whose, path));
        const held = await Promise.all(PERMISSIONS.map((one) => host.access.places.allows(whose, one, path)));
        return PERMISSIONS.filter((_, index) => held[index]);
      },
    command: {
      usage: "access check <path> [identity]",
      names: { scope: "path", actor: "identity" },
      // The list is printed on one line.
      call: async (mesh, { scope, actor }): Promise<{ held: readonly Permission[] }> => ({
        held: await mesh.access.permissions(scope, actor),
      }),
      print: ({ held }) => held.join(", ") || "None.",
      json: ({ held }) => held,
    },
  }),
};

/** `mesh.access`. The type is explicit, because the inferred type of a spread loses its members' doc comments. */
export const access: typeof directory & typeof rules = { ...directory, ...rules };
