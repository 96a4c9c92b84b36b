import { OWNER_ID, SYSTEM_ID } from "../../domain/kernel/access/subjects.ts";
import type { Origin } from "../../domain/kernel/envelope.ts";

/** The origin of calls from an embedded mesh, or from the CLI on the data folder. */
export const OWNER: Origin = { actor: OWNER_ID };

/** The origin of Heddle's background work, such as resuming a job at its deadline. It has every permission. */
export const SYSTEM: Origin = { actor: SYSTEM_ID };
