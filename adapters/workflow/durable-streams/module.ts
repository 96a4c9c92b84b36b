import type { Json } from "../../../domain/kernel/json.ts";
import { durableItems, keyNote } from "../../../domain/workflow/durable-stream/items.ts";
import { subscription } from "../../../domain/workflow/durable-stream/subscription.ts";
import type { Surface } from "../../../services/kernel/mesh.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { type Caller, composed } from "../../../services/kernel/modules/operation.ts";
import { DurableStream } from "../../../services/workflow/durable-streams/durable-stream.ts";
import type { StreamsHost } from "../../../services/workflow/durable-streams/host.ts";
import { durableStream } from "../../../services/workflow/durable-streams/operations.ts";
import { Producers } from "../../../services/workflow/durable-streams/producers.ts";
import { Subscribers } from "../../../services/workflow/durable-streams/subscribers.ts";

declare module "../../../services/kernel/mesh.ts" {
  interface Mesh {
    /** The numbered items of one family that belong to a node. The stream begins with its first item. */
    durableStream<Value = Json>(owner: string, family: string): Surface<DurableStream<Value>>;
  }
}

export const durableStreamsModule = defineModule({
  name: "durable-streams",
  kinds: [durableItems, keyNote, subscription],
  operations: {
    mesh: {
      durableStream: composed(
        ({ host, origin }: Caller<StreamsHost>) =>
          (owner: string, family: string) =>
            new DurableStream(host, origin, owner, family),
      ),
    },
    stream: durableStream,
  },
  start(host) {
    const subscribers = new Subscribers(host);
    return {
      provides: { producers: new Producers(host), subscribers },
      drain: (graceMs) => subscribers.drain(graceMs),
      stop: () => subscribers.stop(),
    };
  },
});
