import type { Host } from "../kernel/host.ts";
import type { JobDefinition } from "../kernel/jobs/definition.ts";
import type { Process } from "../kernel/processes/process.ts";
import { executionProcess, executorOf } from "./approvals/executor.ts";
import { deliveryProcess, ownerWatch } from "./correlation/adoption.ts";
import { flaggingProcess } from "./inbox/flagging.ts";
import { triageProcess } from "./triage/triage.ts";

/** What a host runs for the flows that every job relies on. */
export const flowJobs = (host: Host): readonly JobDefinition[] => [
  ownerWatch(host),
  ...Array.from(host.governedActivities.values(), (activity) => executorOf(host, activity)),
];

export const flowProcesses = (host: Host): readonly Process[] =>
  [flaggingProcess, triageProcess, deliveryProcess, executionProcess].map((process) => process(host));
