import { thread } from "../../../domain/extensions/thread/decider.ts";
import { threads } from "../../../services/extensions/threads/operations.ts";
import type { Responder } from "../../../services/extensions/threads/responder.ts";
import { installResponder } from "../../../services/extensions/threads/rounds.ts";
import { Threads } from "../../../services/extensions/threads/threads.ts";
import type { Surface } from "../../../services/kernel/mesh.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { type Caller, composed } from "../../../services/kernel/modules/operation.ts";
import { startedWith } from "../../../services/kernel/processes/node-runs.ts";
import { documentsModule } from "../../documents/module.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    readonly threads: Surface<Threads>;
  }
}

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /** What answers threads, by name. A thread that names none gets `default`. */
    readonly responders?: Readonly<Record<string, Responder>>;
  }
}

export const threadsModule = defineModule({
  name: "threads",
  operations: { mesh: { threads: composed(({ host, origin }: Caller) => new Threads(host, origin)) }, threads },
  needs: [documentsModule],
  kinds: [thread],
  start: (host, { responders = {} }) =>
    startedWith(Object.entries(responders).map(([name, responder]) => installResponder(host, name, responder))),
});
