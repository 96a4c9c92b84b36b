import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { afterwards } from "../../support/scratch.ts";

/** Answers in the server's place, drops the connection, or passes on only so many bytes of the body. */
export type Fault = { status: number; body?: string } | "drop" | { cutAfter: number; meanwhile?: () => unknown };

/** Stands between a client and a server on 127.0.0.1. `fault` is asked about each request. */
export async function startProxy(port: number) {
  const proxy = {
    port: 0,
    requests: [] as { url: string; headers: Record<string, unknown> }[],
    fault: (_url: string): Fault | undefined => undefined,
    /** Each of the next requests gets one of these faults. */
    plan(...faults: (Fault | undefined)[]) {
      proxy.requests = [];
      proxy.fault = () => faults.shift();
    },
  };
  const server = createServer((request, response) => {
    const { method, url = "", headers } = request;
    proxy.requests.push({ url, headers });
    const fault = proxy.fault(url);
    if (fault === "drop") return request.socket.destroy();
    if (fault && "status" in fault) return response.writeHead(fault.status).end(fault.body);
    const upstream = forward({ host: "127.0.0.1", port, method, path: url, headers }, async (answer) => {
      response.writeHead(answer.statusCode, answer.headers);
      response.on("close", () => answer.destroy());
      if (!fault) return answer.pipe(response);
      const body = Buffer.concat(await answer.toArray());
      await fault.meanwhile?.();
      if (body.length <= fault.cutAfter) return response.end(body);
      response.write(body.subarray(0, fault.cutAfter), () => request.socket.end());
    });
    request.pipe(upstream.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterwards(() => server.close().closeAllConnections());
  proxy.port = server.address().port;
  return proxy;
}
