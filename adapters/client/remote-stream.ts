import { parsePath, parseSegment } from "../../domain/kernel/path.ts";
import { durableStreamPath } from "../../domain/workflow/durable-stream/items.ts";
import { failureOf } from "../../services/kernel/jobs/failures.ts";
import type { Warn } from "../../services/kernel/ports/warn.ts";
import { Consumer } from "../../services/workflow/durable-streams/consumer.ts";
import type { Consumers } from "../../services/workflow/durable-streams/consumers.ts";
import { pause } from "./http-client.ts";
import type { StreamApi } from "./mesh-api.ts";
import type { Wire } from "./wire.ts";

export function remoteStream<Value>(
  wire: Wire,
  warn: Warn,
  consumers: Consumers,
  owner: string,
  family: string,
): StreamApi<Value> {
  const stream: StreamApi<Value> = {
    ...wire.methods<StreamApi<Value>>("stream", owner, family),
    path: parsePath(durableStreamPath(parsePath(owner), parseSegment(family, "family"))),
    fail: (delivery, error) => wire.call("stream.fail", [owner, family, failureOf(error).message, delivery]),
    consume: (handle, options) =>
      consumers.add(new Consumer({ warn, pause }, stream.deliveries$(options), stream, handle)),
  };
  return stream;
}
