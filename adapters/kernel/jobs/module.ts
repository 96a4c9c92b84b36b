import { jobs } from "../../../services/kernel/jobs/jobs.ts";
import { jobHandle } from "../../../services/kernel/jobs/operations.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { workCommand } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Enqueues, finds and controls durable jobs. */
    readonly jobs: Facade<typeof jobs>;
  }
}

/** Provides `mesh.jobs`, which enqueues, finds and controls durable jobs. */
export const jobsModule = defineModule({
  name: "jobs",
  operations: { jobs, job: jobHandle },
  topics: { jobs: "inspect, enqueue, signal, retry and cancel jobs" },
  commands: [workCommand],
});
