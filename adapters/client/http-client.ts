import { createParser } from "eventsource-parser";
import { HeddleError, messageOf } from "../../domain/kernel/errors.ts";
import { errorOf, type Frame, HEARTBEAT_MS, type Problem } from "../http/protocol.ts";
import { type Incoming, type Transport, transportTo } from "./transport.ts";

const DELAY_MS_MAX = 2_000;
const SILENCE_MS_MAX = 3 * HEARTBEAT_MS;

/** Random, so that clients that failed together do not come back together. */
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

/** The host could not be reached, is stopping, or asks for patience. It is worth trying again. */
export class Outage extends Error {}

/** An answer that has been read to its end. */
export type Answer = Readonly<{ header: Incoming["header"]; chunks: readonly Uint8Array[] }>;

/** HTTP to one host, with one credential. Without a token, that is the browser's session. */
export class HttpClient {
  readonly url: string;
  readonly #transport: Transport;
  readonly #authorization: Readonly<Record<string, string>>;

  constructor(url: string, token: string | undefined) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw new HeddleError("InvalidArgument", "A host's URL is such as http://127.0.0.1:7337.");
    }
    // `fetch` would quote a token that it cannot send.
    if (token && !/^[\w-]+$/.test(token.trim()))
      throw new HeddleError("Unauthenticated", "That is not a Heddle token.");
    this.url = new URL(url).origin;
    this.#transport = transportTo(new URL(this.url));
    this.#authorization = token ? { authorization: `Bearer ${token.trim()}` } : {};
  }

  /** A POST if it has a body. Throws an `Outage`, or the host's refusal. */
  async request(path: string, body?: string): Promise<Answer> {
    const chunks: Uint8Array[] = [];
    const header = await this.#exchange(path, body, (chunk) => chunks.push(chunk));
    return { header, chunks };
  }

  /** Posts, and passes on each event of the answer until that ends. */
  async stream(path: string, body: string, onFrame: (frame: Frame) => void, signal?: AbortSignal): Promise<void> {
    const [parser, decoder] = [createParser({ onEvent: ({ data }) => onFrame(JSON.parse(data)) }), new TextDecoder()];
    await this.#exchange(path, body, (chunk) => parser.feed(decoder.decode(chunk, { stream: true })), signal);
  }

  /** A host that falls silent is an `Outage`. */
  async #exchange(path: string, body: string | undefined, onChunk: (chunk: Uint8Array) => void, signal?: AbortSignal) {
    const headers = body ? { ...this.#authorization, "content-type": "application/json" } : this.#authorization;
    const { answer, breakOff } = this.#transport(path, { headers, body });
    const arm = () => setTimeout(breakOff, SILENCE_MS_MAX);
    let watchdog = arm();
    signal?.addEventListener("abort", breakOff);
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
      signal?.removeEventListener("abort", breakOff);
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
    return problem ? errorOf(problem) : new HeddleError("Unavailable", `${this.url} is no Heddle host: ${why}.`);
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
