import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hostOf } from "../../adapters/sdk/owners-mesh.ts";
import { approvalsModule } from "../../adapters/workflow/approvals/module.ts";
import { zipOf } from "../documents/support/documents.ts";
import { scratchFolder, until } from "../support/scratch.ts";
import { awaitGo, List, type Served, served } from "./support.ts";

const SECRET = "xylophone";
const PAGE = `<html><script>alert(1)</script><p>The ${SECRET} arrived broken.</p></html>`;

let host: Served;
let folder: string;
let binding: string;
let targets: string[];
let described: any;

beforeAll(async () => {
  host = await served({ mesh: { types: [List] } });
  const { mesh } = host;
  await mesh.access.createUser("eve");
  folder = scratchFolder({
    "pâge.html": PAGE,
    "box.zip": zipOf({ "in.txt": `Another ${SECRET}.` }),
    "gone.txt": "Soon gone.",
  });
  binding = (await mesh.storage.attachFolder(folder)).name;
  await (await host.connect()).storage.ingest(binding);
  await mesh.node(List, "default/list").create({ note: SECRET });
  const job = await mesh.jobs.enqueue(awaitGo);
  await job.signal("other", SECRET);
  targets = ["default/list", job.path, (await mesh.documents.get("pâge.html")).node];
  for (const target of targets) await mesh.durableStream(target, "x").append(SECRET);
  described = await (await host.send("GET /openapi.json")).json();
}, 120_000);

/** A value that passes the schema, and points at the owner's data where it can. */
function sampleOf(name: string, schema: any, target: string): unknown {
  if (schema.enum ?? schema.const) return schema.enum?.[0] ?? schema.const;
  if (schema.oneOf ?? schema.anyOf) return sampleOf(name, (schema.oneOf ?? schema.anyOf)[0], target);
  if (schema.format === "uuid") return crypto.randomUUID();
  if (schema.type === "array") return [sampleOf(name, schema.items ?? {}, target)];
  if (schema.type === "object") {
    return Object.fromEntries(
      (schema.required ?? []).map((key) => [key, sampleOf(key, schema.properties[key], target)]),
    );
  }
  if (schema.type !== "string") return schema.type === "boolean" ? true : 0;
  if (/^quer/.test(name)) return "namespace:default";
  if (name === "actor") return "owner";
  return /^(path|owner|scope|node|name|target|group)$/.test(name) ? target : "x";
}

function requestsFor(target: string) {
  return Object.entries<any>(described.paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).flatMap(([method, { security, parameters = [], requestBody, operationId }]) => {
      if (security?.length === 0) return [];
      const query = parameters
        .filter((one) => one.in === "query" && one.required)
        .map(({ name, schema }) => [name, `${sampleOf(name, schema, target)}`]);
      const body = requestBody && sampleOf("", requestBody.content["application/json"].schema, target);
      return [{ operationId, route: `${method.toUpperCase()} ${path}?${new URLSearchParams(query)}`, body }];
    }),
  );
}

/** The body of a response, or the first event of a live response. */
async function textOf(response: Response): Promise<string> {
  if (response.headers.get("content-type") !== "text/event-stream") return response.text();
  const reader = response.body?.getReader();
  const first = await reader?.read();
  await reader?.cancel();
  return new TextDecoder().decode(first?.value);
}

test("the OpenAPI document describes every operation", () => {
  expect(requestsFor("x").map(({ operationId }) => operationId)).toEqual(
    expect.arrayContaining([...hostOf(host.mesh).api.operations.keys()]),
  );
});

test("every route refuses a caller with no token, an expired one or a revoked one", async () => {
  const expired = await host.mesh.tokens.create({ days: 1e-9 });
  const revoked = await host.mesh.tokens.create();
  await host.mesh.tokens.revoke(revoked.id);
  await until(() => Date.now() > Date.parse(expired.expiresAt));
  for (const token of [undefined, expired.token, revoked.token]) {
    for (const { route, body } of requestsFor(targets[0])) {
      const response = await host.send(route, { token, body });
      expect([route, response.status, (await response.json()).code]).toEqual([route, 401, "Unauthenticated"]);
    }
  }
});

test("no route lets a user of another partition read or change any data", async () => {
  const [eve, owner] = [await host.tokenOf("eve"), await host.tokenOf()];
  const histories = () => Promise.all(targets.map((path) => host.mesh.audit.history(path)));
  const before = await histories();
  const revealing = new Set<string>();
  for (const { operationId, route, body } of targets.flatMap(requestsFor)) {
    const response = await host.send(route, { token: eve, body });
    const answer = await textOf(response);
    expect(`${route} ${response.status} ${answer}`).not.toMatch(new RegExp(`${SECRET}|pâge|"Internal"`));
    // Repeats the read as the owner, to prove that these requests reach real data.
    if (!route.startsWith("GET") || hostOf(host.mesh).api.operations.get(operationId)?.kind === "live") continue;
    if ((await textOf(await host.send(route, { token: owner }))).includes(SECRET)) revealing.add(operationId);
  }
  expect([...revealing]).toEqual(
    expect.arrayContaining([
      "node.get",
      "job.get",
      "mesh.query",
      "stream.read",
      "documents.search",
      "documents.original",
    ]),
  );
  expect(await histories()).toEqual(before);
});

test("a remote caller cannot name the host's paths, files or settings, or Heddle's own job types", async () => {
  const remote = await host.connect();
  const attachment = { name: "n", store: "s", container: "c", partition: "p" };
  const refusals = await Promise.allSettled([
    remote.ingest(folder),
    remote.storage.attachFolder(folder),
    remote.types.write("T", "export default 1"),
    remote.storage.initialize(binding, { pack: folder }),
    remote.storage.attach({ ...attachment, credential: `file:${folder}/gone.txt` }),
    remote.documents.reparse("gone.txt", { password: "env:PATH" }),
  ]);
  for (const refusal of refusals)
    expect(refusal).toMatchObject({ reason: { message: expect.stringMatching(/A remote caller must|on the host/) } });

  const own = [...hostOf(host.mesh).jobTypes.values()].filter(({ name }) => !/^(double|await-go|refuse)$/.test(name));
  expect(own.length).toBeGreaterThan(4);
  for (const definition of own as any[]) {
    await expect(remote.jobs.enqueue(definition, {})).rejects.toThrow("has no job type");
    await expect(remote.jobs.enqueueAll(definition, [{}])).rejects.toThrow("has no job type");
  }
  for (const activity of hostOf(host.mesh).hostOf(approvalsModule).governedActivities.values()) {
    await expect(remote.approvals.request(activity as any, {})).rejects.toThrow("has no activity");
  }
});

test("metrics report queue depth, projection lag and parse times, and logs hold no text, query or secret", async () => {
  const token = await host.tokenOf();
  await (await host.connect(token)).documents.search(SECRET);
  const metrics = await (await host.send("GET /metrics", { token })).text();
  expect(metrics).toMatch(/^heddle_queue_jobs\{queue="default",status="parked"\} 1$/m);
  expect(metrics).toMatch(/^heddle_projection_lag_seconds \d/m);
  expect(metrics).toMatch(/^heddle_parse_seconds_count 4$/m);
  expect((await host.send("GET /metrics", { token: await host.tokenOf("eve") })).status).toBe(403);
  expect(await (await host.send("GET /health")).json()).toEqual({ live: true, ready: true });

  expect(host.lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ operation: "documents.search", actor: "owner", code: "OK" }),
  );
  expect(host.lines.join()).not.toMatch(new RegExp(`${SECRET}|heddle_|namespace:`));
});

test("an original downloads as a sandboxed attachment, even from inside an archive, until it is deleted or erased", async () => {
  const remote = await host.connect();
  const response = await host.send("GET /api/document/original?name=pâge.html", { token: await host.tokenOf() });
  expect(await response.text()).toBe(PAGE);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": expect.stringMatching(/^attachment;/),
    "content-security-policy": expect.stringMatching(/^sandbox;/),
    "x-content-type-options": "nosniff",
  });
  expect((await remote.documents.original("pâge.html")).name).toBe("pâge.html");
  const inner = await remote.documents.original((await remote.documents.get("box.zip")).children[0].sha256);
  expect([inner.name, Buffer.from(inner.bytes).toString()]).toEqual(["in.txt", `Another ${SECRET}.`]);

  rmSync(join(folder, "gone.txt"));
  await expect(remote.documents.original("gone.txt")).rejects.toMatchObject({ code: "NodeNotFound" });
  const { path, hash } = await remote.documents.requestErasure(targets[2], { approvers: ["owner"] });
  await remote.approvals.sign(path, hash);
  await until(async () => ((await remote.node(targets[2]).get()) as any).content.isErased);
  await expect(remote.documents.original(targets[2])).rejects.toMatchObject({ code: "NodeNotFound" });
  expect(readFileSync(join(folder, "pâge.html"), "utf8")).toBe(PAGE);
});
