import { once } from "node:events";
import { createServer } from "node:http";
import { afterwards } from "../support/scratch.ts";

const LIMIT_MAX = 5_000;

/**
 * A double of Loki's query_range for log queries, written from its API docs: `start` is inclusive and `end` is not, the
 * default `limit` is 100, the default direction is backward, and entries are grouped by stream. Every query matches all
 * lines.
 */
export async function startLoki() {
  const entries: { ns: bigint; line: string; labels: object }[] = [];
  const double = {
    url: "",
    requests: [] as { path: string; headers: any }[],
    /** If set, every request gets this HTTP status instead of the lines. */
    status: undefined as number | undefined,
    push: (atMs: number, line: string, labels: object = { app: "shop" }) =>
      entries.push({ ns: BigInt(Math.floor(atMs)) * 1_000_000n, line, labels }),
  };
  const server = createServer(({ url, headers }, response) => {
    const { pathname, searchParams } = new URL(url, double.url);
    double.requests.push({ path: pathname, headers });
    const { start, end, limit = "100", direction = "backward" } = Object.fromEntries(searchParams);
    const status = double.status ?? (pathname !== "/loki/api/v1/query_range" ? 404 : +limit > LIMIT_MAX ? 400 : 200);
    if (status !== 200) return response.writeHead(status, { location: "/elsewhere" }).end(`${headers.authorization}`);
    const found = entries
      .filter(({ ns }) => ns >= BigInt(start) && ns < BigInt(end))
      .sort((a, b) => Number(direction === "forward" ? a.ns - b.ns : b.ns - a.ns))
      .slice(0, +limit);
    const streams = new Map<string, { stream: object; values: string[][] }>();
    for (const { ns, line, labels } of found) {
      const key = JSON.stringify(labels);
      if (!streams.has(key)) streams.set(key, { stream: labels, values: [] });
      streams.get(key).values.push([`${ns}`, line]);
    }
    const data = { resultType: "streams", result: [...streams.values()], stats: {} };
    return response.end(JSON.stringify({ status: "success", data }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterwards(() => server.close().closeAllConnections());
  double.url = `http://127.0.0.1:${server.address().port}`;
  return double;
}
