import { type Decider, type Decision, type DomainEvent, emit, notFound, nothing, refuse } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";
import { isWithin } from "../path.ts";
import type { Permission } from "./permissions.ts";
import { collectionOfPlace, placeRulesOf } from "./places.ts";
import { grantPath } from "./subjects.ts";

/** All access nodes share one stream category, so that a host can follow them with one subscription. */
export const ACCESS_CATEGORY = "access";

function accessKind<State, Command, Event extends DomainEvent>(
  nodeType: string,
  paths: RegExp,
  rules: Pick<Decider<State, Command, Event>, "decide" | "evolve">,
): Decider<State, Command, Event> & NodeKind<State, Event> {
  return { category: ACCESS_CATEGORY, ...builtIn({ nodeType, paths, evolveListed: rules.evolve }), ...rules };
}

const unlessSame = <Event>(before: unknown, after: unknown, event: Event): Decision<Event> =>
  JSON.stringify(before) === JSON.stringify(after) ? nothing : { events: [event] };

/** The event that creates a partition also makes its owner an Admin, so a partition never starts without one. */
export type Partition = Readonly<{ owner: string }>;

export const partition = accessKind<
  Partition,
  { type: "Create" } & Partition,
  { type: "PartitionCreated" } & Partition
>("Partition", /^[^/]+$/, {
  evolve: (_, { owner }) => ({ owner }),
  decide(state, { owner }, { path }) {
    if (!state) return emit({ type: "PartitionCreated", owner });
    return state.owner === owner
      ? nothing
      : refuse("NodeAlreadyExists", `The partition ${path} belongs to someone else. Choose another name.`);
  },
});

/** A user or a service. It is never deleted, so that nobody can inherit its grants by taking its id. */
export type Identity = Readonly<{ name: string; disabled: boolean }>;
export type IdentityCommand = { type: "Create"; name: string } | { type: "Disable" } | { type: "Enable" };
export type IdentityEvent =
  { type: "IdentityCreated"; name: string } | { type: "IdentityDisabled" } | { type: "IdentityEnabled" };

export const identity = accessKind<Identity, IdentityCommand, IdentityEvent>(
  "Identity",
  /^Admin\/_Identity\/(?!_Policy$)[^/]+$/,
  {
    evolve: (state, event) =>
      event.type === "IdentityCreated"
        ? { name: event.name, disabled: false }
        : state && { ...state, disabled: event.type === "IdentityDisabled" },
    decide(state, command, { path }) {
      if (command.type === "Create") {
        return state
          ? refuse("NodeAlreadyExists", `${path} already exists.`)
          : emit({ type: "IdentityCreated", name: command.name });
      }
      if (!state) return notFound(path);
      const disables = command.type === "Disable";
      return unlessSame(state.disabled, disables, { type: disables ? "IdentityDisabled" : "IdentityEnabled" });
    },
  },
);

/** Members are identities and other groups. */
export type Group = Readonly<{ members: readonly string[] }>;
export type GroupCommand = { type: "Create" } | { type: "Add" | "Remove"; member: string };
export type GroupEvent = { type: "GroupCreated" } | { type: "MemberAdded" | "MemberRemoved"; member: string };

export const group = accessKind<Group, GroupCommand, GroupEvent>("Group", /^[^/]+\/_Group\/(?!_Policy$)[^/]+$/, {
  evolve(state, event) {
    if (event.type === "GroupCreated") return { members: [] };
    const others = state?.members.filter((member) => member !== event.member) ?? [];
    return { members: event.type === "MemberAdded" ? [...others, event.member] : others };
  },
  decide(state, command, { path }) {
    if (command.type === "Create") return state ? nothing : emit({ type: "GroupCreated" });
    if (!state) return notFound(path);
    const { member } = command;
    const adds = command.type === "Add";
    return unlessSame(state.members.includes(member), adds, { type: adds ? "MemberAdded" : "MemberRemoved", member });
  },
});

export type Role = Readonly<{ permissions: readonly Permission[] }>;

export const role = accessKind<Role, Role, { type: "RoleDefined" } & Role>(
  "Role",
  /^[^/]+\/_Role\/(?!_Policy$)[^/]+$/,
  {
    evolve: (_, { permissions }) => ({ permissions }),
    decide: (state, { permissions }) =>
      unlessSame(state?.permissions, permissions, { type: "RoleDefined", permissions }),
  },
);

/** `revoked` neither grants nor denies a role. Its only effect is to end the owner's initial Admin role. */
export type Standing = "granted" | "denied" | "revoked";
export type Assignment = Readonly<{ scope: string; subject: string; role: string }>;
export type Grant = Readonly<{ scope: string; subject: string; roles: Readonly<Record<string, Standing>> }>;
export type GrantEvent = { type: "RoleGranted" | "RoleDenied" | "RoleRevoked" } & Assignment;

const EVENT_OF = { granted: "RoleGranted", denied: "RoleDenied", revoked: "RoleRevoked" } as const;
const STANDING_OF = { RoleGranted: "granted", RoleDenied: "denied", RoleRevoked: "revoked" } as const;

export const grant = accessKind<Grant, Assignment & { standing: Standing }, GrantEvent>(
  "Grant",
  /\/_Access\/[^/]+_Access$/,
  {
    evolve: (state, { type, scope, subject, role }) => ({
      scope,
      subject,
      roles: { ...state?.roles, [role]: STANDING_OF[type] },
    }),
    decide(state, { standing, scope, subject, role }, { path }) {
      const collection = collectionOfPlace(scope);
      const isOnPlace = collection !== undefined && isWithin(path, placeRulesOf(collection));
      if (!isOnPlace && (scope === "" || path !== grantPath(scope, subject)))
        return refuse("InvalidPath", `${path} is not a valid path for a grant on "${scope}".`);
      return unlessSame(state?.roles[role], standing, { type: EVENT_OF[standing], scope, subject, role });
    },
  },
);

/** A policy applies at its scope and below it. */
export type Policy = Readonly<{
  /** The maximum permissions that anyone can have. */
  cap?: readonly Permission[] | undefined;
  /** Ignores the roles, caps and public read access that are set above this scope. */
  breaksInheritance?: boolean | undefined;
  /** Lets everyone read, regardless of the cap. */
  publicRead?: boolean | undefined;
}>;

/** A place's policy stores its scope, because the path of the policy's node does not contain it. */
export type StoredPolicy = Policy & Readonly<{ scope?: string }>;

export const policy = accessKind<StoredPolicy, StoredPolicy, { type: "PolicySet"; policy: StoredPolicy }>(
  "Policy",
  /\/_Policy$/,
  {
    evolve: (_, event) => event.policy,
    decide: (state, wanted) => unlessSame(state ?? {}, wanted, { type: "PolicySet", policy: wanted }),
  },
);

export const accessKinds: readonly NodeKind[] = [partition, identity, group, role, grant, policy];
