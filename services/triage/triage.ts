import { job as jobKind } from "../../domain/job/decider.ts";
import { triageUnblock } from "../../domain/triage/triage.ts";
import type { Host } from "../host.ts";
import { defineProcess, type Process } from "../processes/process.ts";

export const triageProcess = (host: Host): Process =>
  defineProcess(triageUnblock, (command, origin) => host.streams.execute(jobKind, command.job, command, origin));
