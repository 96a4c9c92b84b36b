import { createParser } from "eventsource-parser";
import { HeddleError, messageOf } from "../../domain/errors.ts";
import { errorOf, type Frame, HEARTBEAT_MS, type Problem } from "../http/protocol.ts";

const DELAY_MS_MAX = 2_000;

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

/** HTTP to one host, with one credential. Without a token, that is the browser's session. */
export class Line {
  readonly url: string;
  readonly #authorization: Readonly<Record<string, string>>;

  constructor(url: string, token: string | undefined) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw new HeddleError("InvalidArgument", "A host's URL is such as http://127.0.0.1:7337.");
    }
    // `fetch` would quote a token that it cannot send.
    if (token && !/^[\w-]+$/.test(token.trim()))
      throw new HeddleError("Unauthenticated", "That is not a Heddle token.");
    this.url = new URL(url).origin;
    this.#authorization = token ? { authorization: `Bearer ${token.trim()}` } : {};
  }

  /** A POST if it has a body. Throws an `Outage`, or the host's refusal. */
  async request(path: string, body?: string, signal?: AbortSignal): Promise<Response> {
    const headers = body ? { ...this.#authorization, "content-type": "application/json" } : this.#authorization;
    const init = { method: body ? "POST" : "GET", headers, body, signal, redirect: "error" } as const;
    const response = await fetch(this.url + path, init).catch(asOutage);
    if (response.ok) return response;
    const text = await response.text().catch(asOutage);
    const isOurs = response.headers.get("content-type")?.startsWith("application/problem+json");
    const problem: Problem | undefined = isOurs ? JSON.parse(text) : undefined;
    const why = problem?.detail ?? `it answered with status ${response.status}`;
    if ([429, 502, 503, 504].includes(response.status)) throw new Outage(why);
    throw problem ? errorOf(problem) : new HeddleError("Unavailable", `${this.url} is no Heddle host: ${why}.`);
  }

  /** Posts, and passes on each event of the answer until that ends. A host that falls silent is an `Outage`. */
  async stream(path: string, body: string, onFrame: (frame: Frame) => void, stop = new AbortController()) {
    const arm = () => setTimeout(() => stop.abort(), 3 * HEARTBEAT_MS);
    let watchdog = arm();
    try {
      const reader = (await this.request(path, body, stop.signal)).body?.getReader();
      const [parser, decoder] = [createParser({ onEvent: ({ data }) => onFrame(JSON.parse(data)) }), new TextDecoder()];
      for (;;) {
        const chunk = await reader?.read().catch(asOutage);
        if (!chunk || chunk.done) return;
        clearTimeout(watchdog);
        watchdog = arm();
        parser.feed(decoder.decode(chunk.value, { stream: true }));
      }
    } finally {
      clearTimeout(watchdog);
    }
  }
}

function asOutage(error: unknown): never {
  throw new Outage(messageOf(error instanceof Error ? (error.cause ?? error) : error) || messageOf(error));
}
