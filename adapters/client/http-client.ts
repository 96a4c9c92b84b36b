import { createParser } from "eventsource-parser";
import { HeddleError, messageOf } from "../../domain/kernel/errors.ts";
import { errorOf, type Frame, HEARTBEAT_MS, type Problem } from "../http/protocol.ts";
import { type Incoming, type Transport, transportTo } from "./transport.ts";

const DELAY_MS_MAX = 2_000;
const SILENCE_MS_MAX = 3 * HEARTBEAT_MS;

/** The delay is random, so that clients that failed together do not all retry together. */
export const backoffMs = (failures: number): number => Math.random() * Math.min(DELAY_MS_MAX, 25 * 2 ** failures);

/** Resolves after the delay, or as soon as the signal aborts. */
export function pause(delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : delayMs);
    signal?.addEventListener("abort", end);
  });
}

/** The host is unreachable, stopping or limiting the rate of calls. A retry may succeed. */
export class Outage extends Error {}

/** A response whose body has been read completely. */
export type Answer = Readonly<{ header: Incoming["header"]; chunks: readonly Uint8Array[] }>;

/** Sends requests to one host with one credential: the token, or else the browser's session. */
export class HttpClient {
  readonly url: string;
  readonly #transport: Transport;
  readonly #authorization: Readonly<Record<string, string>>;

  constructor(url: string, token: string | undefined) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw new HeddleError("InvalidArgument", "The host's URL is not valid. Use one such as http://127.0.0.1:7337.");
    }
    // Checked here, because the error that `fetch` gives for an invalid header would quote the token.
    if (token && !/^[\w-]+$/.test(token.trim()))
      throw new HeddleError("Unauthenticated", "That is not a Heddle token. Create one with heddle tokens create.");
    this.url = new URL(url).origin;
    this.#transport = transportTo(new URL(this.url));
    this.#authorization = token ? { authorization: `Bearer ${token.trim()}` } : {};
  }

  /** Sends a POST if there is a body, and otherwise a GET. Throws an `Outage`, or the error that the host returned. */
  async request(path: string, body?: string): Promise<Answer> {
    const chunks: Uint8Array[] = [];
    const header = await this.#exchange(path, body, (chunk) => chunks.push(chunk));
    return { header, chunks };
  }

  /** Sends a POST, and passes each server-sent event to `onFrame` until the response ends. */
  async stream(path: string, body: string, onFrame: (frame: Frame) => void, signal?: AbortSignal): Promise<void> {
    const [parser, decoder] = [createParser({ onEvent: ({ data }) => onFrame(JSON.parse(data)) }), new TextDecoder()];
    await this.#exchange(path, body, (chunk) => parser.feed(decoder.decode(chunk, { stream: true })), signal);
  }

  /** Throws an `Outage` if the host sends nothing for too long. */
  async #exchange(path: string, body: string | undefined, onChunk: (chunk: Uint8Array) => void, signal?: AbortSignal) {
    const headers = body ? { ...this.#authorization, "content-type": "application/json" } : this.#authorization;
    const { answer, abort } = this.#transport(path, { headers, body });
    const arm = () => setTimeout(abort, SILENCE_MS_MAX);
    let watchdog = arm();
    signal?.addEventListener("abort", abort);
    try {
      const incoming = await answer.catch(asOutage);
      if (incoming.status < 200 || incoming.status > 299) throw await this.#refusalIn(incoming);
      for await (const chunk of chunksOrOutage(incoming)) {
        clearTimeout(watchdog);
        watchdog = arm();
        onChunk(chunk);
      }
      return incoming.header;
    } finally {
      clearTimeout(watchdog);
      signal?.removeEventListener("abort", abort);
    }
  }

  async #refusalIn(incoming: Incoming): Promise<Error> {
    const { status, header } = incoming;
    const decoder = new TextDecoder();
    let text = "";
    for await (const chunk of chunksOrOutage(incoming)) text += decoder.decode(chunk, { stream: true });
    const isOurs = header("content-type")?.startsWith("application/problem+json");
    const problem: Problem | undefined = isOurs ? JSON.parse(text) : undefined;
    const why = problem?.detail ?? `it answered with status ${status}`;
    if ([429, 502, 503, 504].includes(status)) return new Outage(why);
    return problem
      ? errorOf(problem)
      : new HeddleError("Unavailable", `${this.url} is not a Heddle host: ${why}. Check the URL.`);
  }
}

async function* chunksOrOutage({ body }: Incoming): AsyncGenerator<Uint8Array> {
  try {
    yield* body;
  } catch (error) {
    asOutage(error);
  }
}

function asOutage(error: unknown): never {
  throw new Outage(messageOf(error instanceof Error ? (error.cause ?? error) : error) || messageOf(error));
}
