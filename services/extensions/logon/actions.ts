import { z } from "zod";
import {
  LOGON_ACTIONS,
  LogonActionNode,
  type Profile,
  repin,
  scheduleShape,
} from "../../../domain/extensions/logon/logon.ts";
import {
  everyItem,
  hasCode,
  type Kernel,
  type Mesh,
  parseArgument,
  parseSegment,
  SYSTEM,
} from "../../kernel/public.ts";

/** What a logon action receives. */
export type LogonContext = Readonly<{
  user: string;
  /** A mesh that acts as the user. Changes made through it may be repeated, so keep them idempotent. */
  mesh: Mesh;
  /** Aborts when the logon reaches its time limit. */
  signal: AbortSignal;
}>;

/** Changes a draft of the profile, in the same write that records the action as run. It must be pure. */
export type ProfileChange = (profile: Profile) => void;

// biome-ignore lint/suspicious/noConfusingVoidType: an action that leaves the profile alone returns nothing.
type Effect = ProfileChange | void;
type Run = (context: LogonContext) => Effect | Promise<Effect>;

const scheduleSchema = z.strictObject(scheduleShape);

/** A logon action, as returned by `defineLogonAction`. */
export type LogonAction = z.output<typeof scheduleSchema> & Readonly<{ name: string; run: Run }>;

/**
 * Defines an action that runs when a user logs on. Pass it to `openMesh` in `logonActions`. Each user's profile records
 * the action by its id, so changing the id runs it again for everyone.
 */
export function defineLogonAction(
  id: string,
  { run, ...schedule }: z.input<typeof scheduleSchema> & Readonly<{ run: Run }>,
): LogonAction {
  const name = parseSegment(id, "logon action");
  return { name, ...parseArgument(scheduleSchema, schedule, `The logon action ${name}`), run };
}

/** This is the only action that writes as the system, because the user lacks the right that it restores. */
export const restoreOwnGrant = (host: Kernel): LogonAction => ({
  name: "heddle.own-partition",
  order: Number.NEGATIVE_INFINITY,
  mode: "always",
  async run({ user }) {
    const system = host.meshFor({ ...SYSTEM, onBehalfOf: user });
    const rules = await host.access.rules();
    const owner = rules.partition(user)?.owner;
    if (!owner) return system.access.createPartition(user, { owner: user });
    const isMentioned = Object.values(rules.rolesAt(user, user) ?? {}).some((status) => status !== "revoked");
    if (owner === user && !isMentioned) await system.access.grant(user, user, "Admin");
  },
});

/** A node that the user cannot read is treated as missing, so that a pin does not reveal that it exists. */
async function isPinnable(mesh: Mesh, path: string): Promise<boolean> {
  try {
    return (await mesh.node(path).get()) !== null;
  } catch (error) {
    if (hasCode(error, "AccessDenied") || hasCode(error, "InvalidPath")) return false;
    throw error;
  }
}

/** The enabled actions that are stored as nodes. They are read as the system, because users cannot read them. */
export async function storedActions(host: Kernel): Promise<readonly LogonAction[]> {
  const system = host.meshFor(SYSTEM);
  const actions: LogonAction[] = [];
  const nodes = everyItem(async (after) => {
    const page = await system.query(LogonActionNode, `namespace:${LOGON_ACTIONS}`, { after });
    for (const { path, fault } of page.misfits) host.warn(`The logon action ${path} is invalid and was skipped`, fault);
    return page;
  });
  for await (const { id, content } of nodes) {
    const { enabled, order, mode, pin, unpin } = content;
    if (!enabled) continue;
    const run: Run = async ({ mesh }) => {
      const exists = await Promise.all(pin.map((path) => isPinnable(mesh, path)));
      const found = pin.filter((_, index) => exists[index]);
      return (profile) => {
        profile.pinned = repin(profile.pinned, found, unpin);
      };
    };
    actions.push({ name: id, order, mode, run });
  }
  return actions;
}
