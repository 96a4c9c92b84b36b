import type { Origin } from "../domain/envelope.ts";

/** Whoever opens a mesh in their own process, or runs the CLI on its data folder. */
export const OWNER: Origin = { actor: "owner" };

/** Heddle's own housekeeping, such as waking a job whose time has come. */
export const SYSTEM: Origin = { actor: "system" };

export const INGEST_SERVICE = "service:ingest";
