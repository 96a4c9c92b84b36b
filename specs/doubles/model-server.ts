import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { afterwards } from "../support/scratch.ts";

const DIMENSIONS = 48;

/**
 * Texts that share words get similar vectors. `car` and `automobile` count as one word, so that a test can tell a match
 * by meaning from a match by spelling.
 */
function vectorOf(input: string): number[] {
  const vector = Array(DIMENSIONS).fill(0.01);
  for (const word of input
    .toLowerCase()
    .replaceAll("automobile", "car")
    .match(/\p{L}+/gu) ?? []) {
    vector[[...word].reduce((sum, letter) => sum * 31 + letter.charCodeAt(0), 7) % DIMENSIONS] += 3;
  }
  return vector;
}

/**
 * A double of OpenAI's embeddings and streamed chat and of GLiNER's server, written from their docs. It records every
 * request verbatim.
 */
export async function startModelServer() {
  const double = {
    url: "",
    requests: [] as { path: string; headers: any; raw: string; body: any }[],
    chat: (_body: any): string => "{}",
    entities: (_text: string): object[] => [],
    /** Sees each request first. If it returns a truthy value, the double does not respond. */
    intercept: undefined as ((response: ServerResponse, raw: string) => unknown) | undefined,
    model: (kind: string, region?: string, more = {}): any =>
      kind === "ner"
        ? { kind, region, url: `${double.url}/gliner`, ...more }
        : { kind, region, url: `${double.url}/v1`, model: `tiny-${kind}`, ...more },
    saw: (words: string) => double.requests.some(({ raw }) => raw.includes(words)),
  };
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const body = JSON.parse(raw || "{}");
    double.requests.push({ path: request.url, headers: request.headers, raw, body });
    if (double.intercept?.(response, raw)) return;
    if (request.url === "/gliner") return response.end(JSON.stringify({ entities: double.entities(body.text) }));
    if (request.url === "/v1/embeddings") {
      const data = body.input.map((input, index) => ({ index, embedding: vectorOf(input) }));
      return response.end(JSON.stringify({ data: data.reverse() }));
    }
    const chunk = { choices: [{ delta: { content: double.chat(body) }, finish_reason: "stop" }] };
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterwards(() => server.close().closeAllConnections());
  double.url = `http://127.0.0.1:${server.address().port}`;
  return double;
}
