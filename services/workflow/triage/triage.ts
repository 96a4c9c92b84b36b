import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { triageUnblock } from "../../../domain/workflow/triage/triage.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { defineProcess, type Process } from "../../kernel/processes/process.ts";

export const triageProcess = (host: Kernel): Process =>
  defineProcess(triageUnblock, (command, origin) => host.streams.execute(jobKind, command.job, command, origin));
