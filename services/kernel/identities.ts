import { OWNER_ID, SYSTEM_ID } from "../../domain/kernel/access/subjects.ts";
import type { Origin } from "../../domain/kernel/envelope.ts";

/** Whoever opens a mesh in their own process, or runs the CLI on its data folder. */
export const OWNER: Origin = { actor: OWNER_ID };

/** Heddle's own housekeeping, such as waking a job whose time has come. It may do anything. */
export const SYSTEM: Origin = { actor: SYSTEM_ID };
