import type { Connection } from "./connection.ts";
import type { RedCheck } from "./facts.ts";

export type Policy = Pick<Connection, "gates" | "infrastructure" | "platform">;

/** Messages from runners, registries and networks that show that the code is not at fault. */
const INFRASTRUCTURE_SIGNS = [
  "The runner has received a shutdown signal",
  "lost communication with the server",
  "No space left on device",
  "Could not resolve host",
  "Temporary failure in name resolution",
  "TLS handshake timeout",
  "Cannot connect to the Docker daemon",
  "Failed to download action",
  "toomanyrequests",
  "502 Bad Gateway",
  "503 Service Unavailable",
  "ECONNRESET",
  "EAI_AGAIN",
];

/** GitHub also attaches runs for issues, comments and forks' workflows to the default branch's head. */
const OWN_EVENTS = ["push", "pull_request", "pull_request_target", "merge_group", "schedule", "workflow_dispatch"];

export const isForeignRun = (event: string, isFromFork: boolean): boolean => isFromFork || !OWN_EVENTS.includes(event);

const wordsOf = (text: string): string => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")} `;

export type Fault = "gate" | "lost runner" | "platform" | "infrastructure" | "code";

export function faultOf({ name, log, run }: RedCheck, { gates, infrastructure, platform }: Policy): Fault {
  const shows = (signs: readonly string[]) => signs.some((sign) => log?.toLowerCase().includes(sign.toLowerCase()));
  if (run?.steps === 0 && log === null) return "lost runner";
  if (gates.some((gate) => wordsOf(name).includes(wordsOf(gate)))) return "gate";
  if (shows(platform.signs)) return "platform";
  return shows([...INFRASTRUCTURE_SIGNS, ...infrastructure]) ? "infrastructure" : "code";
}
