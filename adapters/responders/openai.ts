import { z } from "zod";
import { HeddleError, messageOf } from "../../domain/errors.ts";
import { parseArgument } from "../../domain/parse-argument.ts";
import { secretReference } from "../../domain/secret-reference.ts";
import type { Message, Usage } from "../../domain/thread/thread.ts";
import { FinalError } from "../../services/jobs/failures.ts";
import type { RunPolicy } from "../../services/processes/node-runs.ts";
import type { Responder, Round } from "../../services/threads/responder.ts";
import { readSecret } from "../secrets.ts";

export type OpenAiOptions = RunPolicy &
  Readonly<{
    /** Up to and without `/chat/completions`, such as `http://localhost:11434/v1`. */
    baseUrl: string;
    model: string;
    /** `env:NAME` or `file:PATH`. Default: none is sent. */
    apiKey?: string;
    /** The system message. */
    instructions?: string;
  }>;

const chunkSchema = z.object({
  model: z.string().nullish(),
  error: z.unknown().optional(),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish(),
  choices: z
    .array(
      z.object({ delta: z.object({ content: z.string().nullish() }).nullish(), finish_reason: z.string().nullish() }),
    )
    .nullish(),
});

const httpUrl = z
  .url({ protocol: /^https?$/ })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "Use apiKey to sign in.");

const isWorthRetrying = (status: number): boolean => status >= 500 || [408, 409, 429].includes(status);

const conversationOf = (messages: readonly Message[]) =>
  messages.flatMap(({ role, text }) => (role === "error" || !text ? [] : [{ role, content: text }]));

async function relay(body: NonNullable<Response["body"]>, round: Round): Promise<Usage> {
  const { EventSourceParserStream } = await import("eventsource-parser/stream");
  let usage: Usage = {};
  let isComplete = false;
  for await (const { data } of body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())) {
    if (data === "[DONE]") return usage;
    const chunk = chunkSchema.parse(JSON.parse(data));
    if (chunk.error) throw new HeddleError("Unavailable", `The model failed: ${messageOf(chunk.error)}`);
    const [choice] = chunk.choices ?? [];
    round.write(choice?.delta?.content ?? "");
    isComplete ||= Boolean(choice?.finish_reason);
    usage = {
      model: chunk.model || usage.model,
      inputTokens: chunk.usage?.prompt_tokens ?? usage.inputTokens,
      outputTokens: chunk.usage?.completion_tokens ?? usage.outputTokens,
    };
  }
  if (isComplete) return usage;
  throw new HeddleError("Unavailable", "The model's answer broke off, or was no event stream.");
}

/** Answers through any server that speaks OpenAI's streamed chat completions. */
export function openAiResponder({ baseUrl, model, apiKey, instructions, ...policy }: OpenAiOptions): Responder {
  const url = `${parseArgument(httpUrl, baseUrl, "The base URL").replace(/\/$/, "")}/chat/completions`;
  parseArgument(secretReference.optional(), apiKey, "The API key");
  const system = instructions ? [{ role: "system", content: instructions }] : [];

  async function ask(round: Round, key: string | undefined): Promise<Usage> {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({
        model,
        messages: [...system, ...conversationOf(round.messages)],
        stream: true,
        stream_options: { include_usage: true },
      }),
      redirect: "error",
      signal: round.job.signal,
    }).catch((error) => {
      throw new HeddleError("Unavailable", `${url} could not be reached: ${messageOf(error.cause ?? error)}`);
    });
    if (response.ok && response.body) return relay(response.body, round);
    const message = `${url} answered ${response.status}: ${await response.text()}`;
    throw isWorthRetrying(response.status) ? new HeddleError("Unavailable", message) : new FinalError(message);
  }

  return {
    ...policy,
    async respond(round) {
      const key = apiKey && (await readSecret(apiKey));
      return ask(round, key).catch((error: Error) => {
        // Servers repeat a key that they refuse, and a failure is stored for good.
        if (key && error.message.includes(key)) error.message = error.message.replaceAll(key, "[secret]");
        throw error;
      });
    },
  };
}
