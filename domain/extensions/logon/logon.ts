import { z } from "zod";
import { ADMIN_PARTITION, defineNodeType } from "../../kernel/public.ts";

export const profilePath = (user: string): string => `${user}/_Profile`;

const profileSchema = z.looseObject({
  pinned: z.array(z.string()).default([]),
  /** The run-once ledger: when each action ran, by its id. */
  logonActions: z.record(z.string(), z.string()).default({}),
});

export type Profile = z.infer<typeof profileSchema>;
export const UserProfile = defineNodeType("UserProfile", profileSchema);

export const hasRun = ({ logonActions }: Profile, id: string): boolean => Object.hasOwn(logonActions, id);

export const LOGON_ACTIONS = `${ADMIN_PARTITION}/_LogonAction`;

export const scheduleShape = {
  /** Lower comes first. */
  order: z.number().default(0),
  mode: z.enum(["once", "always"]).default("once"),
};

/** An action as data, at `Admin/_LogonAction/{id}`. */
export const LogonActionNode = defineNodeType(
  "LogonAction",
  z.object({
    ...scheduleShape,
    enabled: z.boolean().default(true),
    pin: z.array(z.string()).default([]),
    unpin: z.array(z.string()).default([]),
  }),
);

/** What the user had pinned keeps its place. */
export const repin = (pinned: readonly string[], pin: readonly string[], unpin: readonly string[]): string[] => [
  ...new Set([...pinned.filter((path) => !unpin.includes(path)), ...pin]),
];
