import { randomUUID } from "node:crypto";
import fastify from "fastify";
import { z } from "zod";
import { NOTHING, plus, type Spent, spentOn } from "../../domain/bug-fix/budget.ts";
import type { Model } from "../../domain/github/connection.ts";
import { EndpointError, post } from "../remote-models/endpoint.ts";

export const MODEL_MS_MAX = 600_000;
const REQUEST_BYTES_MAX = 32 * 1024 * 1024;

type Meter = Readonly<{
  url: string;
  key: string;
  /** Aborts once the budget is used up. */
  stopped: AbortSignal;
  /** `outage` is set if the last call failed through no fault of the agent's. */
  close(): Promise<Readonly<{ spent: Spent; outage: unknown }>>;
}>;

const requestSchema = z.looseObject({ stream: z.boolean().nullish() });

/** The last count in an answer, streamed or not. In a model's own text the quotes would be escaped. */
function countIn(answer: string, name: string): number | undefined {
  const found = [...answer.matchAll(new RegExp(`"${name}":\\s*(\\d+)`, "g"))].at(-1);
  return found && Number(found[1]);
}

/**
 * Stands between an agent and its rung's model, on the loopback address. The agent gets a key that lasts for one round,
 * cannot choose another model, and has every call counted.
 */
export async function openMeter(model: Model, isUsedUp: (spent: Spent) => boolean): Promise<Meter> {
  const key = randomUUID();
  const stop = new AbortController();
  const calls = new Set<Promise<unknown>>();
  let spent = NOTHING;
  let outage: unknown;

  const app = fastify({ bodyLimit: REQUEST_BYTES_MAX, forceCloseConnections: true });
  app.addHook("onRequest", async ({ headers }, reply) => {
    if (headers.authorization !== `Bearer ${key}`)
      await reply.code(401).send({ error: { message: "Use OPENAI_API_KEY." } });
  });
  app.post("/v1/chat/completions", async (request, reply) => {
    const given = requestSchema.parse(request.body);
    const body = JSON.stringify({
      ...given,
      model: model.model,
      ...(given.stream && { stream_options: { include_usage: true } }),
    });
    const call = post(
      { ...model, timeoutMs: MODEL_MS_MAX },
      {
        path: "chat/completions",
        body,
        signal: stop.signal,
        async read({ headers, body: stream }) {
          reply.hijack().raw.writeHead(200, { "content-type": headers.get("content-type") ?? "application/json" });
          let answer = "";
          try {
            for await (const text of stream?.pipeThrough(new TextDecoderStream()) ?? []) {
              answer += text;
              reply.raw.write(text);
            }
          } finally {
            const [inputTokens, outputTokens] = [
              countIn(answer, "prompt_tokens"),
              countIn(answer, "completion_tokens"),
            ];
            // Each event of a stream holds about a token, in far more characters.
            const outputLength = given.stream ? answer.split("\ndata:").length * 4 : answer.length;
            spent = plus(spent, spentOn(model, { inputTokens, outputTokens, inputLength: body.length, outputLength }));
          }
        },
      },
    );
    calls.add(call);
    try {
      await call;
      outage = undefined;
    } catch (error) {
      const status = (error instanceof EndpointError && error.status) || 502;
      // A request that the model finds malformed or too long is the agent's own fault.
      if (status !== 400 && !stop.signal.aborted) outage = error;
      const message = error instanceof EndpointError ? error.inFull : "The model could not be asked.";
      if (!reply.sent) await reply.code(status).send({ error: { message } });
    } finally {
      calls.delete(call);
      reply.raw.end();
      if (isUsedUp(spent)) stop.abort();
    }
  });
  const url = await app.listen({ port: 0, host: "127.0.0.1" });

  async function close() {
    stop.abort();
    await Promise.allSettled([app.close(), ...calls]);
    return { spent, outage };
  }
  return { url: `${url}/v1`, key, stopped: stop.signal, close };
}
