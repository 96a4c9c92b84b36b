// Makes one HTTP request. It uses node:http where that exists, because Node's `fetch` adds a millisecond to each
// request.

export type Outgoing = Readonly<{
  headers: Readonly<Record<string, string>>;
  /** A request with a body is a POST. */
  body: string | undefined;
}>;

export type Incoming = Readonly<{
  status: number;
  header(name: string): string | undefined;
  /** Throws if the connection breaks or the request is aborted before the body ends. */
  body: AsyncIterable<Uint8Array>;
}>;

export type Exchange = Readonly<{ answer: Promise<Incoming>; abort(): void }>;

/** A transport follows no redirects, because they would send the credential to another address. */
export type Transport = (path: string, request: Outgoing) => Exchange;

const methodOf = (body: string | undefined) => (body === undefined ? "GET" : "POST");

function byNode(origin: URL): Transport {
  const { request } =
    origin.protocol === "https:" ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
  const { hostname, port } = process.getBuiltinModule("node:url").urlToHttpOptions(origin);
  return (path, { headers, body }) => {
    const sent = request({ hostname, port, path, method: methodOf(body), headers });
    const answer = new Promise<Incoming>((resolve, reject) => {
      sent.on("error", reject).on("response", (response) => {
        resolve({
          status: response.statusCode ?? 0,
          header: (name) => response.headers[name]?.toString(),
          body: response,
        });
      });
    });
    sent.end(body);
    return { answer, abort: () => sent.destroy() };
  };
}

/** Some browsers cannot iterate over a `ReadableStream` directly. */
async function* chunksOf(response: Response): AsyncGenerator<Uint8Array> {
  const reader = response.body?.getReader();
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) yield chunk.value;
}

const byFetch =
  ({ origin }: URL): Transport =>
  (path, { headers, body }) => {
    const stop = new AbortController();
    const init = { method: methodOf(body), headers, body, signal: stop.signal, redirect: "manual" } as const;
    const answer = fetch(origin + path, init).then((response) => ({
      status: response.status,
      header: (name: string) => response.headers.get(name) ?? undefined,
      body: chunksOf(response),
    }));
    return { answer, abort: () => stop.abort() };
  };

export const transportTo = (origin: URL): Transport =>
  typeof globalThis.process?.getBuiltinModule === "function" ? byNode(origin) : byFetch(origin);
