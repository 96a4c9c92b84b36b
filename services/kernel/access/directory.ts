import { z } from "zod";
import { group, type Identity, identity, partition } from "../../../domain/kernel/access/kinds.ts";
import { includes } from "../../../domain/kernel/access/permissions.ts";
import {
  ANONYMOUS,
  groupPath,
  identityPath,
  PUBLIC,
  SYSTEM_ID,
  serviceId,
} from "../../../domain/kernel/access/subjects.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { ADMIN_PARTITION, parseSegment, partitionOf } from "../../../domain/kernel/path.ts";
import { oneLine } from "../../../domain/kernel/wording.ts";
import { type Caller, call } from "../modules/operation.ts";
import { flag, path, text } from "../modules/shapes.ts";
import { changeMember, knownSubject, managed } from "./management.ts";

const identityName = z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}@.+_-]{0,199}$/u, "Use letters, digits and @ . + _ -");

export const parseName = (name: string, what: string): string => parseArgument(identityName, name, what).normalize();

const globalAdmin = () => ["All", ADMIN_PARTITION] as const;
const ok = () => ({ ok: true });

async function unusedId({ host }: Caller, id: string): Promise<string> {
  const isTaken = [PUBLIC, ANONYMOUS, SYSTEM_ID].includes(id) || (await host.access.rules()).identity(id);
  if (isTaken) throw new HeddleError("NodeAlreadyExists", `The id ${id} is taken.`);
  return id;
}

async function createPartition({ host: { access }, origin }: Caller, name: string, owner: string): Promise<void> {
  const existing = (await access.rules()).partition(name);
  if (!existing) await access.change(partition, name, { type: "Create", owner }, origin);
  else if (existing.owner !== owner)
    throw new HeddleError("NodeAlreadyExists", `The partition ${name} belongs to someone else. Choose another name.`);
}

const membership = {
  group: path.describe("The group's path, such as acme/_Group/adjusters."),
  member: text.describe("A user's id, a service's id or a group's path."),
};

/** The part of `mesh.access` for identities and partitions, which global admins create, and for groups. */
export const directory = {
  /** Lists users and services. */
  identities: call("GET /access/identities", {
    summary: "List users and services",
    output: z.array(z.object({ id: text, name: text.optional(), disabled: flag.optional() })),
    access: "checked inside",
    method:
      ({ host, origin }) =>
      async (): Promise<readonly (Partial<Identity> & { id: string })[]> => {
        await host.access.require(origin, "Read", identityPath("*"));
        const rules = await host.access.rules();
        return rules.identityIds().map((id) => ({ id, ...rules.identity(id) }));
      },
    command: {
      usage: "users list",
      print: ({ id, name = id, disabled }) =>
        oneLine(`${id}${name === id ? "" : ` (${name})`}${disabled ? ", disabled" : ""}`),
    },
  }),

  /** Creates a user, and a partition of the same name in which the user is Admin. */
  createUser: call("POST /access/users", {
    summary: "Create a user, with a partition of the same name",
    args: { id: text.describe("The new user's id.") },
    options: { name: text.optional().describe("The user's display name.") },
    access: globalAdmin,
    method:
      (caller) =>
      async (userId: string, { name = userId }: { name?: string | undefined } = {}): Promise<void> => {
        const id = await unusedId(caller, parseName(userId, "A user's id"));
        // The partition is created first, because that fails for a name that would make the user Admin of someone
        // else's data.
        await createPartition(caller, id, id);
        await caller.host.access.change(identity, identityPath(id), { type: "Create", name }, caller.origin);
      },
    command: { usage: "users add <id>", print: (_, { id }) => `Created ${id}.` },
  }),

  /**
   * Creates a service identity, and returns its id, `service:NAME`. It has no permissions until it is granted a role.
   */
  createService: call("POST /access/services", {
    summary: "Create a service identity for a program",
    args: { name: text.describe("The service's name. Its id will be service:NAME.") },
    output: text,
    access: globalAdmin,
    method:
      (caller) =>
      async (name: string): Promise<string> => {
        const id = await unusedId(caller, serviceId(parseName(name, "A service's name")));
        await caller.host.access.change(identity, identityPath(id), { type: "Create", name }, caller.origin);
        return id;
      },
    command: { usage: "users add-service <name>", print: (id) => `Created ${id}.`, json: ok },
  }),

  /** Disables or enables an identity. A disabled identity has no permissions, but its grants are kept. */
  setDisabled: call("POST /access/disabled", {
    summary: "Disable or enable an identity",
    args: { id: text, disabled: flag },
    access: globalAdmin,
    method:
      ({ host, origin }) =>
      async (id: string, disabled: boolean): Promise<void> => {
        const path = identityPath(parseSegment(id, "identity"));
        await host.access.change(identity, path, { type: disabled ? "Disable" : "Enable" }, origin);
      },
  }),

  /** Lists the partitions that the caller can read, or all of them for a global admin. */
  partitions: call("GET /access/partitions", {
    summary: "List partitions, with their owners",
    output: z.array(z.object({ name: text, owner: text })),
    access: "checked inside",
    method:
      ({ host, origin }) =>
      async (): Promise<readonly Readonly<{ name: string; owner: string }>[]> => {
        const rules = await host.access.rules();
        const seesAll = await host.access.allows(origin, "All", ADMIN_PARTITION);
        return rules.scopes().flatMap((name) => {
          const found = name === partitionOf(name) && rules.partition(name);
          return found && (seesAll || includes(rules.permissionsOf(origin, name), "Read")) ? [{ name, ...found }] : [];
        });
      },
    command: { usage: "partitions list", print: ({ name, owner }) => `${name} (${owner})` },
  }),

  /**
   * Creates a partition. Only its owner, by default the caller, has rights in it, even if a global admin created it.
   */
  createPartition: call("POST /access/partitions", {
    summary: "Create a partition",
    args: { name: text.describe("The new partition's name.") },
    options: { owner: text.optional().describe("The partition's first Admin. Default: you.") },
    access: globalAdmin,
    method:
      (caller) =>
      async (name: string, { owner = caller.origin.actor }: { owner?: string | undefined } = {}): Promise<void> =>
        createPartition(caller, parseSegment(name, "partition"), await knownSubject(caller, owner)),
    command: { usage: "partitions add <name>", print: (_, { name }) => `Created ${name}.` },
  }),

  /** Creates a group, and returns its path. Grants and other groups refer to it by that path. */
  createGroup: call("POST /access/groups", {
    summary: "Create a group, whose path is PARTITION/_Group/NAME",
    args: { partition: text.describe("The partition that holds the group."), name: text.describe("The group's name.") },
    output: path,
    access: "checked inside",
    method:
      (caller) =>
      async (partitionName: string, name: string): Promise<string> => {
        const scope = await managed(caller, parseSegment(partitionName, "partition"));
        const path = groupPath(scope, parseSegment(name, "group name"));
        if (!group.owns(path))
          throw new HeddleError("InvalidPath", `The name ${name} is reserved for a policy. Choose another name.`);
        await caller.host.access.change(group, path, { type: "Create" }, caller.origin);
        return path;
      },
    command: { usage: "groups add <partition> <name>", print: (path) => `Created ${path}.`, json: ok },
  }),

  /** Adds a user, a service or another group to a group. */
  addMember: call("POST /access/members", {
    summary: "Add a user, a service or another group to a group",
    args: membership,
    access: "checked inside",
    method: (caller) => (groupAt: string, member: string) => changeMember(caller, groupAt, "Add", member),
    command: { usage: "groups join <group> <member>", print: (_, { group, member }) => `${member} is in ${group}.` },
  }),

  /** Removes a direct member from a group. */
  removeMember: call("DELETE /access/members", {
    summary: "Remove a member from a group",
    args: membership,
    access: "checked inside",
    method: (caller) => (groupAt: string, member: string) => changeMember(caller, groupAt, "Remove", member),
    command: {
      usage: "groups leave <group> <member>",
      print: (_, { group, member }) => `${member} is not in ${group}.`,
    },
  }),
};
