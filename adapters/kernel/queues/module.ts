import { queues } from "../../../services/kernel/jobs/operations.ts";
import type { Surface } from "../../../services/kernel/mesh.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { type Caller, composed } from "../../../services/kernel/modules/operation.ts";
import { Queues } from "../../../services/kernel/queues/queues.ts";
import { queueCommands } from "./commands.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    readonly queues: Surface<Queues>;
  }
}

export const queuesModule = defineModule({
  name: "queues",
  operations: { mesh: { queues: composed(({ host, origin }: Caller) => new Queues(host, origin)) }, queues },
  commands: [queueCommands],
});
