import { job } from "../../../domain/kernel/job/decider.ts";
import { triageUnblock } from "../../../domain/workflow/triage/triage.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { asProcess } from "../../../services/kernel/processes/process.ts";

/** Parks each blocked job until its blocker is resolved. */
export const triageModule = defineModule({
  name: "triage",
  start: ({ streams }) => ({
    processes: [asProcess(triageUnblock, (command, origin) => streams.execute(job, command.job, command, origin))],
  }),
});
