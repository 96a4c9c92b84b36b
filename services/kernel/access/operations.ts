import { z } from "zod";
import { PERMISSIONS } from "../../../domain/kernel/access/permissions.ts";
import { call } from "../modules/operation.ts";
import { flag, path, text } from "../modules/shapes.ts";

const permissions = z.array(z.enum(PERMISSIONS));
const policy = { cap: permissions.optional(), breaksInheritance: flag.optional(), publicRead: flag.optional() };

const assignment = (method: "grant" | "deny" | "revoke", summary: string) =>
  call(`POST /access/${method}`, {
    summary,
    args: { scope: path, subject: text, role: text },
    run: ({ mesh }, { scope, subject, role }) => mesh.access[method](scope, subject, role),
  });

export const access = {
  identities: call("GET /access/identities", {
    summary: "List users and services",
    output: z.array(z.object({ id: text, name: text.optional(), disabled: flag.optional() })),
    run: ({ mesh }) => mesh.access.identities(),
  }),
  createUser: call("POST /access/users", {
    summary: "Create a user, with a partition of the same name",
    args: { id: text },
    options: { name: text.optional() },
    run: ({ mesh }, { id, ...options }) => mesh.access.createUser(id, options),
  }),
  createService: call("POST /access/services", {
    summary: "Create an identity for a program",
    args: { name: text },
    output: text,
    run: ({ mesh }, { name }) => mesh.access.createService(name),
  }),
  setDisabled: call("POST /access/disabled", {
    summary: "Disable or enable an identity",
    args: { id: text, disabled: flag },
    run: ({ mesh }, { id, disabled }) => mesh.access.setDisabled(id, disabled),
  }),
  partitions: call("GET /access/partitions", {
    summary: "List partitions",
    output: z.array(z.object({ name: text, owner: text })),
    run: ({ mesh }) => mesh.access.partitions(),
  }),
  createPartition: call("POST /access/partitions", {
    summary: "Create a partition",
    args: { name: text },
    options: { owner: text.optional() },
    run: ({ mesh }, { name, ...options }) => mesh.access.createPartition(name, options),
  }),
  createGroup: call("POST /access/groups", {
    summary: "Create a group, and get its path",
    args: { partition: text, name: text },
    output: path,
    run: ({ mesh }, { partition, name }) => mesh.access.createGroup(partition, name),
  }),
  addMember: call("POST /access/members", {
    summary: "Add an identity or a group to a group",
    args: { group: path, member: text },
    run: ({ mesh }, { group, member }) => mesh.access.addMember(group, member),
  }),
  removeMember: call("DELETE /access/members", {
    summary: "Take a member out of a group",
    args: { group: path, member: text },
    run: ({ mesh }, { group, member }) => mesh.access.removeMember(group, member),
  }),
  defineRole: call("PUT /access/roles", {
    summary: "Define a role for one partition",
    args: { partition: text, name: text, permissions },
    run: ({ mesh }, { partition, name, permissions }) => mesh.access.defineRole(partition, name, permissions),
  }),
  grant: assignment("grant", "Give a subject a role at and below a scope"),
  deny: assignment("deny", "Take a role away at and below a scope"),
  revoke: assignment("revoke", "Undo a grant or a denial that was made at exactly this scope"),
  setPolicy: call("PUT /access/policy", {
    summary: "Replace a scope's policy",
    args: { scope: path },
    options: policy,
    run: ({ mesh }, { scope, ...wanted }) => mesh.access.setPolicy(scope, wanted),
  }),
  rulesAt: call("GET /access/rules", {
    summary: "Read what is said at exactly one scope",
    args: { scope: path },
    output: z.object({
      policy: z.object(policy),
      grants: z.array(z.object({ subject: text, roles: z.record(text, z.enum(["granted", "denied", "revoked"])) })),
    }),
    run: ({ mesh }, { scope }) => mesh.access.rulesAt(scope),
  }),
  permissions: call("GET /access/permissions", {
    summary: "Read what the caller, or someone else, may do at a scope",
    args: { scope: path, actor: text.optional() },
    output: permissions,
    run: ({ mesh }, { scope, actor }) => mesh.access.permissions(scope, actor),
  }),
};
