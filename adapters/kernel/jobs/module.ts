import { Jobs } from "../../../services/kernel/jobs/jobs.ts";
import { jobHandle, jobs } from "../../../services/kernel/jobs/operations.ts";
import type { Surface } from "../../../services/kernel/mesh.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { type Caller, composed } from "../../../services/kernel/modules/operation.ts";
import { jobCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    readonly jobs: Surface<Jobs>;
  }
}

export const jobsModule = defineModule({
  name: "jobs",
  operations: { mesh: { jobs: composed(({ host, origin }: Caller) => new Jobs(host, origin)) }, jobs, job: jobHandle },
  commands: [jobCommands],
});
