import type { Dispatcher } from "undici";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import { readSecret } from "../../kernel/secrets.ts";

export type Endpoint = Readonly<{ url: string; apiKey?: string | undefined; timeoutMs?: number }>;

const DETAIL_LENGTH_MAX = 500;

/**
 * A failed request to a remote model. Its message omits the server's response, since a server may quote what it was
 * sent.
 */
export class EndpointError extends HeddleError {
  readonly status: number | undefined;
  /** The server's response, with the API key removed. */
  detail: string;

  constructor(what: string, detail = "", status?: number) {
    super("Unavailable", what);
    this.detail = detail;
    this.status = status;
  }

  get isWorthRetrying(): boolean {
    return this.status === undefined || this.status >= 500 || [408, 409, 429].includes(this.status);
  }

  /** The message with the server's response. Use it only if the request's content may be stored with the error. */
  get inFull(): string {
    return this.detail ? `${this.message}: ${this.detail}` : this.message;
  }
}

export type Request<Answer> = Readonly<{
  path: string;
  body: string;
  signal: AbortSignal | undefined;
  read(response: Response): Promise<Answer>;
}>;

let connections: Dispatcher | undefined;

/**
 * Posts JSON to an endpoint, and throws `EndpointError` on failure. Redirects are not followed, since their target has
 * no declared region.
 */
export async function post<Answer>(endpoint: Endpoint, { path, body, signal, read }: Request<Answer>): Promise<Answer> {
  const { Agent, fetch } = await import("undici");
  // By default a request ends after five minutes of silence, whatever its own time limit.
  connections ??= new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const url = path ? `${endpoint.url.replace(/\/+$/, "")}/${path}` : endpoint.url;
  const key = endpoint.apiKey && (await readSecret(endpoint.apiKey));
  const timeout = endpoint.timeoutMs === undefined ? undefined : AbortSignal.timeout(endpoint.timeoutMs);
  const withoutKey = (text: string) => (key ? text.replaceAll(key, "[secret]") : text);
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
      body,
      redirect: "manual",
      dispatcher: connections,
      signal: AbortSignal.any([signal, timeout].filter((one) => one !== undefined)),
    }).catch((error) => {
      throw new EndpointError(`${url} could not be reached (${withoutKey(messageOf(error.cause ?? error))})`);
    });
    if (response.ok) return await read(response);
    const { status } = response;
    const note = status < 400 ? ", a redirect, which is never followed" : "";
    throw new EndpointError(`${url} answered ${status}${note}`, await response.text(), status);
  } catch (error) {
    signal?.throwIfAborted();
    if (timeout?.aborted) throw new EndpointError(`${url} gave no answer within ${endpoint.timeoutMs} ms`);
    if (error instanceof HeddleError && !(error instanceof EndpointError)) throw error;
    const failure =
      error instanceof EndpointError
        ? error
        : new EndpointError(`${url} gave an answer that is cut short or of another protocol`);
    // Servers may echo a key that they reject, and failures are stored permanently.
    failure.detail = withoutKey(failure.detail).trim().slice(0, DETAIL_LENGTH_MAX);
    throw failure;
  }
}
