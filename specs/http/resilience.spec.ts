import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { get } from "node:http";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";
import { hostOf } from "../../adapters/sdk/owners-mesh.ts";
import { Idempotency } from "../../services/kernel/idempotency.ts";
import { afterwards, gate, range, until } from "../support/scratch.ts";
import { awaitGo, collect, double, List, type Served, served } from "./support.ts";

let host: Served;
let token: string;
beforeAll(async () => {
  host = await served({ database: "unused", mesh: { types: [List] } });
  token = await host.tokenOf();
});

/** A proxy in front of the host. While `losses` is above 0, it cuts the connection instead of forwarding a response. */
async function lossyProxy() {
  const proxy = { url: "", losses: 0, requests: "" };
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(host.url).port), "127.0.0.1");
    for (const [one, other] of [
      [client, upstream],
      [upstream, client],
    ])
      one.on("close", () => other.destroy()).on("error", () => {});
    client.on("data", (data) => (proxy.requests += data)).pipe(upstream);
    upstream.on("data", (data) => (proxy.losses-- > 0 ? client.destroy() : client.write(data)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterwards(() => void server.close().unref());
  proxy.url = `http://127.0.0.1:${(server.address() as any).port}`;
  return proxy;
}

test("a write whose response is lost is resent, and stored once", async () => {
  const proxy = await lossyProxy();
  const remote = await host.connect(token, { url: proxy.url });
  const list = remote.node(List, "default/lossy");
  const stream = remote.durableStream(list.path, "x");
  const writes = [
    () => list.create({}),
    () => list.update((draft) => void draft.items.push(1)),
    () => Promise.all([2, 3].map((n) => list.update((draft) => void draft.items.push(n)))),
    () => stream.append("once"),
  ];
  for (const write of writes) {
    proxy.losses = 2;
    await write();
  }
  expect((await list.get())?.content.items).toEqual([1, 2, 3]);
  expect((await stream.status()).last).toBe(1);
});

test("all of a client's subscriptions share one connection", async () => {
  const proxy = await lossyProxy();
  const remote = await host.connect(token, { url: proxy.url });
  for (const n of range(10)) {
    const seen = collect(remote.node(`default/watched-${n}`).changes$);
    await until(() => seen.values.length === 1);
  }
  expect(proxy.requests.match(/POST \/api\/live /g)).toHaveLength(1);
});

test("the host buffers a bounded amount for a subscriber that stops reading, and later sends every revision in order", async () => {
  const list = host.mesh.node(List, "default/bulky");
  await list.create({ note: "x".repeat(200_000) });
  const sockets: any[] = [];
  const onRequest = ({ socket, request }: any) => request.url.includes("bulky") && sockets.push(socket);
  subscribe("http.server.request.start", onRequest);
  afterwards(() => unsubscribe("http.server.request.start", onRequest));
  const headers = { authorization: `Bearer ${token}`, "last-event-id": "-1" };
  const [response] = await once(get(`${host.url}/api/audit/revisions?path=default/bulky`, { headers }), "response");
  afterwards(() => response.destroy());

  for (const n of range(200)) await list.update((draft) => void draft.items.push(n));
  await until(() => sockets[0].writableLength > 0);
  expect(sockets[0].writableLength).toBeLessThan(1_000_000);

  const positions: number[] = [];
  for await (const line of createInterface(response)) {
    if (line.startsWith("id: ") && positions.push(Number(line.slice(4))) === 201) break;
  }
  expect(positions).toEqual(range(201));
});

test("errors are problem+json, including those for an invalid or oversized body", async () => {
  const problemOf = async (route: string, body?: object) => {
    const response = await host.send(route, { token, body });
    expect(response.headers.get("content-type")).toMatch(/^application\/problem\+json/);
    const { status, code } = await response.json();
    return [status, code];
  };
  expect(await problemOf("POST /api/jobs", { jobType: 1 })).toEqual([400, "InvalidArgument"]);
  expect(await problemOf("GET /api/jobs?limit=many")).toEqual([400, "InvalidArgument"]);
  expect(await problemOf("GET /api/nothing")).toEqual([404, "NodeNotFound"]);
  const remote = await host.connect(token);
  await expect(remote.jobs.enqueueNamed("double", "é".repeat(9e6))).rejects.toMatchObject({ code: "TooLarge" });
});

test("an identity over its rate limit gets a 429, and the client retries automatically", async () => {
  const slow = await served({ database: "unused", callsPerSecond: 3 });
  const mine = await slow.tokenOf();
  const remote = await slow.connect(mine);
  const answers = await Promise.all(range(8).map(() => slow.send("GET /api/me", { token: mine })));
  expect(answers.some(({ status, headers }) => status === 429 && headers.has("retry-after"))).toBe(true);
  expect(await remote.whoami()).toMatchObject({ id: "owner" });
});

test("a write that a crash left unanswered does not run again under the same idempotency key", async () => {
  const { log } = hostOf(host.mesh);
  const write = { actor: "ana", key: "k", fingerprint: "f", keepsAnswer: true, isRepeatable: false };
  const begun = gate();
  void new Idempotency(log).once(write, () => new Promise(begun.open));
  await begun.opened;
  await expect(new Idempotency(log).once(write, async () => "again")).rejects.toMatchObject({ code: "UnknownOutcome" });
});

describe("across a restart", () => {
  test("the first link is not issued again, and an idempotency key returns its first result and refuses a different body", async () => {
    const own = await served({ database: "unused" });
    const [mine, headers] = [await own.tokenOf(), { "idempotency-key": "order-7" }];
    const enqueue = async (input: number) =>
      (await own.send("POST /api/jobs", { token: mine, headers, body: { jobType: double.name, input } })).json();
    const [first, twin] = await Promise.all([enqueue(1), enqueue(1)]);
    await own.restart();
    expect(own.server.firstLink).toBeUndefined();
    expect([twin, await enqueue(1)]).toEqual([first, first]);
    expect(await enqueue(2)).toMatchObject({ status: 422, code: "KeyReused" });
  });

  test.each(["SQLite", "EventStoreDB"])("on %s, calls continue and subscriptions miss nothing", async (log) => {
    const own = await served({ database: "unused", log });
    const remote = await own.connect();
    const list = remote.node(List, "default/list");
    await list.create({});
    const seen = collect(list.changes$);
    const job = await remote.jobs.enqueue(awaitGo);
    const result = job.result();
    await until(() => seen.values.length === 1);

    const appends = range(20).map((n) => list.update((draft) => void draft.items.push(n)));
    await own.restart(async () => {
      appends.push(list.update((draft) => void draft.items.push(20)));
      const unseen = await own.heddle.open({ runJobs: false });
      for (const note of ["a", "b"]) await unseen.node(List, list.path).mergePatch({ note });
      await unseen.close();
    });
    await Promise.all([...appends, job.signal("go"), result]);
    await until(() => seen.values.length === 24);
    expect(seen.values.map(({ revision }) => revision)).toEqual(range(24));
    expect(seen.values[23].content).toEqual({ items: range(21), note: "b" });
  });
});
