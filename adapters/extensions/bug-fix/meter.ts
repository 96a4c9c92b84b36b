import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import fastify, { type FastifyReply } from "fastify";
import pLimit from "p-limit";
import type { Response } from "undici";
import { z } from "zod";
import { type Call, CHARACTERS_PER_TOKEN, spentOn } from "../../../domain/extensions/bug-fix/budget.ts";
import type { Model } from "../../../domain/extensions/github/connection.ts";
import type { Charge } from "../../../services/extensions/bug-fix/ports.ts";
import { EndpointError, post } from "../../documents/public.ts";

export const MODEL_MS_MAX = 600_000;
const REQUEST_BYTES_MAX = 32 * 1024 * 1024;
/** The budget is checked after each call, so up to this many calls can exceed it. */
const CALLS_AT_ONCE = 4;
/** The statuses that mean that the agent's request was malformed or too long. */
const AGENT_ERROR_STATUSES = [400, 413, 422];

type Meter = Readonly<{
  url: string;
  port: number;
  /** Serves a connection that was made in another network namespace. */
  accept(connection: Socket): void;
  key: string;
  /** Aborts once the budget is used up. */
  stopped: AbortSignal;
  /** `outage` is set if the last call failed for a reason other than the agent's request. */
  close(): Promise<Readonly<{ outage: unknown }>>;
}>;

const requestSchema = z.looseObject({ stream: z.boolean().nullish() });

/**
 * Reads the last token count in a response, streamed or not. The model's own text cannot match, because its quotes are
 * escaped.
 */
function countIn(answer: string, name: string): number | undefined {
  const found = [...answer.matchAll(new RegExp(`"${name}":\\s*(\\d+)`, "g"))].at(-1);
  return found && Number(found[1]);
}

function callIn(request: string, answer: string, isStreamed: boolean): Call {
  return {
    inputTokens: countIn(answer, "prompt_tokens"),
    outputTokens: countIn(answer, "completion_tokens"),
    inputLength: request.length,
    // A stream event carries about one token in much longer JSON, so count events instead of characters.
    outputLength: isStreamed ? answer.split("\ndata:").length * CHARACTERS_PER_TOKEN : answer.length,
  };
}

/**
 * Starts a loopback proxy between an agent and its model. The agent gets a key that is valid for one round, cannot
 * choose another model, and is charged for every call.
 */
export async function openMeter(model: Model, charge: Charge): Promise<Meter> {
  const key = randomUUID();
  const stop = new AbortController();
  const calls = new Set<Promise<void>>();
  const inTurn = pLimit(CALLS_AT_ONCE);
  let outage: unknown;

  async function pay(call: Call): Promise<void> {
    try {
      if (await charge(spentOn(model, call))) stop.abort();
    } catch (error) {
      outage = error;
      stop.abort();
    }
  }

  async function relay(given: z.output<typeof requestSchema>, reply: FastifyReply): Promise<void> {
    const body = JSON.stringify({
      ...given,
      model: model.model,
      ...(given.stream && { stream_options: { include_usage: true } }),
    });
    let answer: string | undefined;
    async function read({ headers, body: stream }: Response): Promise<void> {
      reply.hijack().raw.writeHead(200, { "content-type": headers.get("content-type") ?? "application/json" });
      answer = "";
      for await (const text of stream?.pipeThrough(new TextDecoderStream()) ?? []) {
        answer += text;
        reply.raw.write(text);
      }
    }
    try {
      await post({ ...model, timeoutMs: MODEL_MS_MAX }, { path: "chat/completions", body, signal: stop.signal, read });
      outage = undefined;
    } catch (error) {
      const status = (error instanceof EndpointError && error.status) || 502;
      if (!AGENT_ERROR_STATUSES.includes(status) && !stop.signal.aborted) outage = error;
      const message = error instanceof EndpointError ? error.inFull : "The request to the model failed.";
      if (!reply.sent) await reply.code(status).send({ error: { message } });
    }
    // Charge before ending the response, so that the agent's next call is stopped if the budget is used up.
    if (answer !== undefined) await pay(callIn(body, answer, given.stream === true));
    reply.raw.end();
  }

  const app = fastify({ bodyLimit: REQUEST_BYTES_MAX, forceCloseConnections: true });
  app.addHook("onRequest", async ({ headers }, reply) => {
    if (headers.authorization !== `Bearer ${key}`)
      await reply.code(401).send({ error: { message: "Use OPENAI_API_KEY." } });
  });
  app.post("/v1/chat/completions", async (request, reply) => {
    const call = inTurn(relay, requestSchema.parse(request.body), reply);
    calls.add(call);
    await call.finally(() => calls.delete(call));
  });
  const url = await app.listen({ port: 0, host: "127.0.0.1" });

  async function close() {
    stop.abort();
    await Promise.allSettled([app.close(), ...calls]);
    return { outage };
  }
  const accept = (connection: Socket) => void app.server.emit("connection", connection);
  return { url: `${url}/v1`, port: Number(new URL(url).port), accept, key, stopped: stop.signal, close };
}
