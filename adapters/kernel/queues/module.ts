import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { queues } from "../../../services/kernel/queues/queues.ts";
import { queueCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Lists, pauses, resumes and cancels queues, and manages the instances that run their jobs. */
    readonly queues: Facade<typeof queues>;
  }
}

/** Provides `mesh.queues`, which lists, pauses, resumes and cancels queues. */
export const queuesModule = defineModule({
  name: "queues",
  operations: { queues },
  commands: [queueCommands],
});
