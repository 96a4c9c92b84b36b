import { z } from "zod";
import type { Message } from "../../../domain/extensions/thread/thread.ts";
import type { Responder } from "../../../services/extensions/threads/responder.ts";
import { EndpointError, endpointShape, streamChat } from "../../documents/public.ts";
import { FinalError, HeddleError, parseArgument, type RunPolicy } from "../../kernel/public.ts";

export type OpenAiOptions = RunPolicy &
  Readonly<{
    /** The API's base URL, without `/chat/completions`, such as `http://localhost:11434/v1`. */
    baseUrl: string;
    /** The model's name on that server. */
    model: string;
    /** The region in which the server runs. The responder answers only in partitions whose residency allows it. */
    region: string;
    /** A reference to the API key: `env:NAME` or `file:PATH`. Default: no key is sent. */
    apiKey?: string;
    /** The system message. */
    instructions?: string;
  }>;

const conversationOf = (messages: readonly Message[]) =>
  messages.flatMap(({ role, text }) => (role === "error" || !text ? [] : [{ role, content: text }]));

/** Creates a responder for any server that supports OpenAI's streaming chat completions API. */
export function openAiResponder({ baseUrl, model, region, apiKey, instructions, ...policy }: OpenAiOptions): Responder {
  const endpoint = parseArgument(z.object(endpointShape), { url: baseUrl, region, apiKey }, "The responder");
  const system = instructions ? [{ role: "system", content: instructions }] : [];
  return {
    ...policy,
    remote: { region: endpoint.region },
    respond: ({ messages, write, job }) =>
      streamChat(endpoint, { model, messages: [...system, ...conversationOf(messages)] }, write, job.signal).catch(
        (error) => {
          if (!(error instanceof EndpointError)) throw error;
          throw error.isWorthRetrying ? new HeddleError("Unavailable", error.inFull) : new FinalError(error.inFull);
        },
      ),
  };
}
