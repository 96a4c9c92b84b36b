import { HeddleError } from "../errors.ts";

/** The permissions that the right "All" stands for. */
export const ALL = ["Read", "Create", "Update", "Delete", "Comment", "Execute", "Thread", "Api", "Export"] as const;

export const PERMISSIONS = [...ALL, "Sync", "Compile"] as const;
/** One thing that a role can allow at a path, such as Read or Update. */
export type Permission = (typeof PERMISSIONS)[number];

/** What an operation requires: one permission, or "All", which is every permission except Sync and Compile. */
export type Right = Permission | "All";

/** A set of permissions, one bit each. */
export type Permissions = number;

export const setOf = (permissions: readonly Permission[]): Permissions =>
  permissions.reduce((set, permission) => set | (1 << PERMISSIONS.indexOf(permission)), 0);

export const EVERY_PERMISSION = setOf(PERMISSIONS);

const NEEDED = new Map<Right, Permissions>([
  ["All", setOf(ALL)],
  ...PERMISSIONS.map((one) => [one, setOf([one])] as const),
]);

export function includes(set: Permissions, right: Right): boolean {
  const needed = NEEDED.get(right);
  return needed !== undefined && (set & needed) === needed;
}

export const listOf = (set: Permissions): readonly Permission[] => PERMISSIONS.filter((one) => includes(set, one));

export const BUILT_IN_ROLES: ReadonlyMap<string, Permissions> = new Map([
  ["Admin", setOf([...ALL, "Compile"])],
  ["Editor", setOf([...ALL, "Compile"]) & ~setOf(["Delete"])],
  ["Viewer", setOf(["Read", "Execute", "Api"])],
  ["Commenter", setOf(["Read", "Comment", "Api"])],
]);

/** Thrown when `actor` lacks `permission` at `path`. Its code is `AccessDenied`. */
export class AccessDeniedError extends HeddleError {
  readonly actor: string;
  readonly permission: Right;
  readonly path: string;

  constructor(actor: string, permission: Right, path: string) {
    super("AccessDenied", `${actor || "A caller without an identity"} lacks the permission ${permission} on ${path}.`);
    this.actor = actor;
    this.permission = permission;
    this.path = path;
  }
}
