import type { Origin } from "../../domain/envelope.ts";
import { job as jobKind } from "../../domain/job/decider.ts";
import type { Blocker } from "../../domain/triage/blocker.ts";
import { remedyFor, triageUnblock } from "../../domain/triage/triage.ts";
import type { Host } from "../host.ts";
import { defineProcess, type Process } from "../processes/process.ts";
import { parseBlocker } from "./blocked.ts";

export const triageProcess = (host: Host): Process =>
  defineProcess(triageUnblock, (command, origin) => host.streams.execute(jobKind, command.job, command, origin));

export async function triageFailedJob(host: Host, origin: Origin, job: string, given: Blocker): Promise<void> {
  const blocker = parseBlocker(given);
  await host.access.require(origin, "Update", job);
  // Whether the job wakes tells something about what it waits for.
  for (const condition of remedyFor(blocker)) {
    if ("node" in condition) await host.access.require(origin, "Read", condition.node);
    if ("holds" in condition && condition.actor !== origin.actor) await host.access.require(origin, "Read", condition.path);
  }
  await host.streams.execute(jobKind, job, { type: "Triage", blocker }, origin);
}
