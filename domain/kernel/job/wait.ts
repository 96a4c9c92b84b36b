import type { Right } from "../access/permissions.ts";
import { isObject, type Json, type JsonObject, jsonFault } from "../json.ts";
import { parsePath } from "../path.ts";

/** Something that can end a wait, such as a signal. It also counts if it happened before the job parked. */
export type Condition =
  /** A signal of this name has been sent to the job, and no earlier wait has taken it. */
  | Readonly<{ signal: string }>
  /** The node exists, and its content contains the pattern. */
  | Readonly<{ node: string; matches: JsonObject }>
  /** The identity has the permission at the path. */
  | Readonly<{ actor: string; holds: Right; path: string }>
  /** No more than this many of the job's children are unfinished. */
  | Readonly<{ childrenAtMost: number }>;

/** What a parked job is waiting for: its conditions, and its deadline if it has one. */
export type Wait = Readonly<{
  /** The wait's name, which is also the name of the step that stores its outcome. */
  name: string;
  /** The wait ends as soon as one of these conditions is met. */
  any: readonly Condition[];
  /** The time at which the wait ends if no condition has been met. */
  deadlineMs?: number | undefined;
  /** For each node, the first revision whose state can end the wait. Without one, only the current state counts. */
  from?: Readonly<Record<string, number>> | undefined;
}>;

/** How a wait ended: the index of the condition that was met and its value, or null if the deadline passed. */
export type WaitOutcome = Readonly<{ index: number; value?: Json | undefined }> | null;

export type Signal = Readonly<{ name: string; value?: Json | undefined; id?: string | undefined }>;

/** Returns why a condition is malformed, if it is. JavaScript callers are not checked by the types. */
export function conditionFault(condition: unknown): string | undefined {
  if (!isObject(condition) || !["signal", "node", "holds", "childrenAtMost"].some((kind) => kind in condition))
    return "give { signal } or { node, matches }";
  const fault = "node" in condition ? jsonFault(condition.matches, "matches") : undefined;
  return fault && `${fault}. Give a pattern of plain JSON, such as { status: "paid" }, or {} for any content`;
}

/** Normalises a condition's path. Otherwise the wait could watch a path that is never written. */
export function withStoredPath(condition: Condition): Condition {
  if ("node" in condition) return { ...condition, node: parsePath(condition.node) };
  return "holds" in condition ? { ...condition, path: parsePath(condition.path) } : condition;
}

export const awaitsSignal = (condition: Condition, name: string): boolean =>
  "signal" in condition && condition.signal === name;

/** Whether a wait was made by Heddle itself. Such a wait records a step that the job's handler never calls. */
export const isOwnWait = (name: string): boolean => /^unblock:|@\d+$/.test(name);

/** Returns the subject of a wait that is named `SUBJECT@REVISION`. */
export const subjectOfWait = (name: string): string | undefined => /^(.*)@\d+$/s.exec(name)?.[1];
