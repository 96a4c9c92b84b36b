import { thread } from "../../../domain/extensions/thread/decider.ts";
import type { Responder } from "../../../services/extensions/threads/responder.ts";
import { installResponder } from "../../../services/extensions/threads/rounds.ts";
import { threads } from "../../../services/extensions/threads/threads.ts";
import { fitsResidency, modelRouterModule } from "../../documents/public.ts";
import { defineModule, type Facade, jobsAndProcesses, withServices } from "../../kernel/public.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** Starts and continues threads: conversations about a node, which a responder answers. */
    readonly threads: Facade<typeof threads>;
  }
}

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /** The responders that answer threads, by name. A thread that does not name one uses `default`. */
    readonly responders?: Readonly<Record<string, Responder>>;
  }
}

/** Provides `mesh.threads`: conversations about a node, which a responder answers. */
export const threadsModule = defineModule({
  name: "threads",
  operations: { threads },
  needs: [modelRouterModule],
  kinds: [thread],
  start(kernel, { responders = {} }) {
    const host = withServices(kernel, {
      allowsRegion: async (partition: string, region: string | undefined) =>
        fitsResidency(region, await kernel.models.residencyOf(partition)),
    });
    return jobsAndProcesses(
      Object.entries(responders).map(([name, responder]) => installResponder(host, name, responder)),
    );
  },
});
