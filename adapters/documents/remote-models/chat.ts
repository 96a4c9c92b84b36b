import { z } from "zod";
import { messageOf } from "../../../domain/kernel/errors.ts";
import { type Endpoint, EndpointError, post } from "./endpoint.ts";

/** The body of a chat completion request, without the streaming options. */
export type Chat = Readonly<{
  model: string;
  messages: readonly Readonly<{ role: string; content: unknown }>[];
  temperature?: number;
  max_tokens?: number;
  response_format?: object;
}>;

/** What a server reports of one answer. */
type Usage = Readonly<{
  model?: string | undefined;
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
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

async function relay({ body }: Response, write: (text: string) => void): Promise<Usage> {
  const { EventSourceParserStream } = await import("eventsource-parser/stream");
  let usage: Usage = {};
  let isComplete = false;
  const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of events ?? []) {
    if (data === "[DONE]") return usage;
    const chunk = chunkSchema.parse(JSON.parse(data));
    if (chunk.error) throw new EndpointError("The model failed", messageOf(chunk.error));
    const [choice] = chunk.choices ?? [];
    write(choice?.delta?.content ?? "");
    isComplete ||= Boolean(choice?.finish_reason);
    usage = {
      model: chunk.model || usage.model,
      inputTokens: chunk.usage?.prompt_tokens ?? usage.inputTokens,
      outputTokens: chunk.usage?.completion_tokens ?? usage.outputTokens,
    };
  }
  if (isComplete) return usage;
  throw new EndpointError("The model's answer broke off, or was not an event stream");
}

/**
 * Requests a streamed chat completion in OpenAI's protocol. Calls `write` with each piece of text, and resolves to the
 * token usage.
 */
export const streamChat = (
  endpoint: Endpoint,
  chat: Chat,
  write: (text: string) => void,
  signal: AbortSignal | undefined,
): Promise<Usage> =>
  post(endpoint, {
    path: "chat/completions",
    body: JSON.stringify({ ...chat, stream: true, stream_options: { include_usage: true } }),
    signal,
    read: (response) => relay(response, write),
  });

/** Removes the `<think>` block that some servers put before the answer. */
export const withoutThoughts = (answer: string): string => answer.replace(/^\s*<think>.*?(?:<\/think>|$)/s, "").trim();

/** Like `streamChat`, but returns the whole answer. */
export async function completeChat(
  endpoint: Endpoint & Readonly<{ model: string }>,
  chat: Omit<Chat, "model">,
  signal: AbortSignal | undefined,
): Promise<string> {
  const pieces: string[] = [];
  await streamChat(endpoint, { model: endpoint.model, temperature: 0, ...chat }, (text) => pieces.push(text), signal);
  return withoutThoughts(pieces.join(""));
}
