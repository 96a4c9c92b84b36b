import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { triageUnblock } from "../../../domain/workflow/triage/triage.ts";
import type { Host } from "../../kernel/host.ts";
import { defineProcess, type Process } from "../../kernel/processes/process.ts";

export const triageProcess = (host: Host): Process =>
  defineProcess(triageUnblock, (command, origin) => host.streams.execute(jobKind, command.job, command, origin));
