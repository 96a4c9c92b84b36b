import { durableItems, keyNote } from "../../../domain/workflow/durable-stream/items.ts";
import { subscription } from "../../../domain/workflow/durable-stream/subscription.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { Facade } from "../../../services/kernel/modules/operation.ts";
import { handles, streamOperations } from "../../../services/workflow/durable-streams/operations.ts";
import { Producers } from "../../../services/workflow/durable-streams/producers.ts";
import { Subscribers } from "../../../services/workflow/durable-streams/subscribers.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh extends Facade<typeof handles> {}
}

/** Provides `mesh.durableStream`: an ordered, durable list of items with one active subscriber. */
export const durableStreamsModule = defineModule({
  name: "durable-streams",
  kinds: [durableItems, keyNote, subscription],
  operations: { mesh: handles, stream: streamOperations },
  start(host) {
    const subscribers = new Subscribers(host);
    return {
      provides: { producers: new Producers(host), subscribers },
      drain: (graceMs) => subscribers.drain(graceMs),
      stop: () => subscribers.stop(),
    };
  },
});
