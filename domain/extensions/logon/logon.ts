import { z } from "zod";
import { ADMIN_PARTITION, defineNodeType } from "../../kernel/public.ts";

export const profilePath = (user: string): string => `${user}/_Profile`;

const profileSchema = z.looseObject({
  pinned: z.array(z.string()).default([]),
  /** When each run-once action ran, by its id. */
  logonActions: z.record(z.string(), z.string()).default({}),
});

export type Profile = z.infer<typeof profileSchema>;
/** The type of the node at `USER/_Profile`, which holds a user's pins and the logon actions that have run. */
export const UserProfile = defineNodeType("UserProfile", profileSchema);

export const hasRun = ({ logonActions }: Profile, id: string): boolean => Object.hasOwn(logonActions, id);

export const LOGON_ACTIONS = `${ADMIN_PARTITION}/_LogonAction`;

export const scheduleShape = {
  /** Actions run in ascending order. Default: 0. */
  order: z.number().default(0),
  /** Whether the action runs once per user or at every logon. Default: `once`. */
  mode: z.enum(["once", "always"]).default("once"),
};

/** A logon action that is stored as a node at `Admin/_LogonAction/{id}`. */
export const LogonActionNode = defineNodeType(
  "LogonAction",
  z.object({
    ...scheduleShape,
    enabled: z.boolean().default(true),
    pin: z.array(z.string()).default([]),
    unpin: z.array(z.string()).default([]),
  }),
);

/** Existing pins keep their order. */
export const repin = (pinned: readonly string[], pin: readonly string[], unpin: readonly string[]): string[] => [
  ...new Set([...pinned.filter((path) => !unpin.includes(path)), ...pin]),
];
