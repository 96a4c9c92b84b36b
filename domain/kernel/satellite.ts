import type { Permission } from "./access/permissions.ts";

const SEGMENTS = [
  "Access",
  "Activity",
  "UserActivity",
  "Thread",
  "ThreadMessage",
  "Comment",
  "Approval",
  "Notification",
  "DocumentPart",
  "PartAnnotation",
  "DurableStream",
  "DurableStreamItem",
];

/** The last satellite segment counts, so a comment on a thread belongs to the thread. */
export const SATELLITE_PATTERN = `^(.+)/_(${SEGMENTS.join("|")})/`;
const SATELLITE = new RegExp(SATELLITE_PATTERN);

/** Returns the node that a satellite belongs to. Any other node is its own main node. */
export const mainNodeOf = (path: string): string => SATELLITE.exec(path)?.[1] ?? path;

/** A satellite extends its owner, so creating one needs the Update, Thread or Comment permission instead of Create. */
export function permissionToCreate(path: string): Permission {
  const segment = path.includes("/_") ? SATELLITE.exec(path)?.[2] : undefined;
  if (segment === undefined) return "Create";
  if (segment === "Comment") return "Comment";
  return segment.startsWith("Thread") ? "Thread" : "Update";
}
