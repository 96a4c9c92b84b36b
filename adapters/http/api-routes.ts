import { randomUUID } from "node:crypto";
import contentDisposition from "content-disposition";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { parseArgument } from "../../domain/kernel/parse-argument.ts";
import type { Host } from "../../services/kernel/host.ts";
import type { Served } from "../../services/kernel/modules/api.ts";
import type { File } from "../../services/kernel/modules/operation.ts";
import { Channel } from "./channel.ts";
import { type Dispatch, type Invocation, resolve } from "./dispatch.ts";
import { EventStream } from "./event-stream.ts";
import type { Log } from "./log.ts";
import type { Metrics } from "./metrics.ts";
import {
  BATCH_PATH,
  batchSchema,
  FILE_NAME_HEADER,
  idempotencyKey,
  LIVE_PATH,
  type Problem,
  subscriptionsSchema,
} from "./protocol.ts";
import { inputOfQuery } from "./query-string.ts";

const CHANNELS_PER_IDENTITY_MAX = 256;

export function sendProblem(reply: FastifyReply, problem: Problem): FastifyReply {
  if (problem.status === 401) reply.header("www-authenticate", "Bearer");
  if (problem.status === 429 || problem.status === 503) reply.header("retry-after", "1");
  return reply.code(problem.status).type("application/problem+json").send(JSON.stringify(problem));
}

function invocationOf(name: string, operation: Served, { query, body, headers }: FastifyRequest): Invocation {
  const key = parseArgument(idempotencyKey.optional(), headers["idempotency-key"], "The idempotency key");
  if (operation.verb !== "GET") return { operation: name, input: body, key };
  const position = operation.position && headers["last-event-id"];
  const given = position ? { ...(query as object), after: position } : query;
  return { operation: name, input: inputOfQuery(operation.input, given) };
}

/** Adds a route for each operation, and the routes for batches of calls and for live connections. */
export function apiRoutes(app: FastifyInstance, host: Host, dispatch: Dispatch, log: Log, metrics: Metrics): void {
  const channels = new Map<string, Channel>();
  metrics.countConnections(() => channels.size);

  function openChannel(reply: FastifyReply) {
    const { caller } = reply.request;
    const own = [...channels.values()].filter((other) => other.caller.origin.actor === caller.origin.actor);
    if (own.length >= CHANNELS_PER_IDENTITY_MAX) {
      throw new HeddleError(
        "RateLimited",
        `An identity can have at most ${CHANNELS_PER_IDENTITY_MAX} live connections. Close one first.`,
      );
    }
    const [id, stream] = [randomUUID(), new EventStream(reply)];
    const channel = new Channel(caller, stream, log);
    channels.set(id, channel);
    stream.onClose(() => channels.delete(id));
    return { id, stream, channel };
  }

  const handlers: Record<Served["kind"], (reply: FastifyReply, invocation: Invocation) => Promise<unknown>> = {
    async call(reply, invocation) {
      const { value, problem } = await dispatch.call(reply.request.caller, invocation);
      if (problem) return sendProblem(reply, problem);
      return value === undefined ? reply.code(204).send() : reply.type("application/json").send(JSON.stringify(value));
    },
    async live(reply, invocation) {
      resolve(host, "live", invocation); // Checks the input first, while the status code can still report an error.
      openChannel(reply).channel.add(undefined, invocation);
      reply.raw.flushHeaders();
    },
    async download(reply, invocation) {
      const { operation, input } = resolve(host, "download", invocation);
      const { name, bytes } = (await operation.run(reply.request.caller, input)) as File;
      // Browsers save the file instead of showing it. The content security policy would sandbox it in any case.
      return reply
        .type("application/octet-stream")
        .headers({ "content-disposition": contentDisposition(name), [FILE_NAME_HEADER]: encodeURIComponent(name) })
        .send(bytes);
    },
  };

  for (const [name, operation] of host.api.operations) {
    app.route({
      method: operation.verb,
      url: operation.path,
      async handler(request, reply) {
        await dispatch.charge(request.caller, 1);
        return handlers[operation.kind](reply, invocationOf(name, operation, request));
      },
    });
  }

  app.post(BATCH_PATH, async ({ caller, body }, reply) => {
    const { calls } = parseArgument(batchSchema, body, "The batch");
    await dispatch.charge(caller, calls.length);
    const stream = new EventStream(reply);
    await Promise.all(calls.map(async (call, id) => stream.send({ id, ...(await dispatch.call(caller, call)) })));
    stream.end();
  });

  async function subscriptionsOf({ caller, body }: FastifyRequest) {
    const subscriptions = parseArgument(subscriptionsSchema, body, "The subscriptions");
    await dispatch.charge(caller, subscriptions.subscribe.length + 1);
    return subscriptions;
  }

  app.post(LIVE_PATH, async (request, reply) => {
    const subscriptions = await subscriptionsOf(request);
    const { id, stream, channel } = openChannel(reply);
    stream.send({ channel: id });
    channel.change(subscriptions);
  });

  app.post<{ Params: { channel: string } }>(`${LIVE_PATH}/:channel`, async (request, reply) => {
    const subscriptions = await subscriptionsOf(request);
    const channel = channels.get(request.params.channel);
    if (channel?.caller.credential.id !== request.caller.credential.id) {
      throw new HeddleError("NodeNotFound", "This host has no such live connection. Open a new one.");
    }
    channel.change(subscriptions);
    return reply.code(204).send();
  });

  // Closing a channel without a final frame tells its client to reconnect.
  app.addHook("preClose", async () => {
    for (const channel of channels.values()) channel.close();
  });
}
