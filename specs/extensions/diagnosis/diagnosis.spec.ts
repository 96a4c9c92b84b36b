import { randomUUID } from "node:crypto";
import { once } from "node:events";

import { createServer } from "node:http";
import { defineJob } from "../../../adapters/sdk/index.ts";
import { Instance } from "../../../domain/extensions/diagnosis/instance.ts";
import {
  connectInstance,
  diagnoseNow,
  disconnectInstance,
} from "../../../services/extensions/diagnosis/connections.ts";
import { startLoki } from "../../doubles/loki.ts";
import { inLogFile, install } from "../../support/installation.ts";
import { afterwards, range, scratchFolder, until } from "../../support/scratch.ts";
import { MINUTE_MS, secretFile, titlesOf, watching } from "./support.ts";

const query = '{namespace="shop"}';
const USERS = ["anna", "bruno", "chiara", "dmitri", "esi", "farid", "greta"];

const FAULTS = [
  (n) =>
    JSON.stringify({
      level: 50,
      time: n,
      reqId: randomUUID(),
      msg: `charge ${randomUUID()} failed after ${n % 977}ms`,
      err: { type: "Error", code: "ECONNRESET", message: `read ECONNRESET 10.2.${n % 250}.${n % 7}:443` },
    }),
  (n) =>
    `2027-01-02 11:${n % 60}:07.${n} UTC [${n}] ERROR:  duplicate key value violates unique constraint "k_${n % 3}"`,
  (n) => `ts=${n} level=error msg="no mailbox for ${USERS[n % 7]} at ${USERS[n % 5]}${n}@example.org" try=${n % 4}`,
];

async function startHealth() {
  const health = { url: "", status: 200, ready: true };
  const server = createServer((_, response) => response.writeHead(health.status).end(`{"ready":${health.ready}}`));
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterwards(() => server.close());
  health.url = `http://127.0.0.1:${server.address().port}/health`;
  return Object.assign(health, { stop: () => server.close() });
}

function remedy(when: object) {
  const runs: string[] = [];
  const mend = defineJob("mend").run((job) => void runs.push(job.path));
  return { runs, jobs: [mend], remedies: { mend: { when, do: { job: "mend" } } } };
}

test("10,000 lines from three faults make three findings, and a second pass makes none", async () => {
  const loki = await startLoki();
  // Many lines share a timestamp, so that a page can end partway through them.
  const push = (fromMs: number) => {
    for (const n of range(10_000))
      loki.push(fromMs + Math.floor(n / 7), FAULTS[n % 3](n), { app: "shop", pod: `p${n % 4}` });
  };
  push(Date.now() - 5 * MINUTE_MS);
  for (const n of range(500)) loki.push(Date.now() - 6 * MINUTE_MS, `{"level":"info","msg":"0 errors in batch ${n}"}`);
  const { first, passAfter, findings } = await watching({ loki: { url: loki.url, query } });
  expect(first.sources).toEqual({ logs: "Lines: 10500, of which 10000 report a fault." });
  expect((await findings()).map(({ text }) => text.match(/signature: (\d+)[\s\S]*\n {4}(.*)/).slice(1)).sort()).toEqual(
    [
      ["3333", "duplicate key value violates unique constraint *"],
      ["3333", "no mailbox for * at *"],
      ["3334", "charge * failed after * Error ECONNRESET read ECONNRESET *"],
    ],
  );

  expect(await passAfter(0)).toMatchObject({ filed: [], known: 0 });
  push(Date.now());
  expect(await passAfter(5)).toMatchObject({ filed: [], known: 3 });
  loki.push(Date.now(), FAULTS[2](3));
  expect(await passAfter(5)).toMatchObject({ filed: [], known: 1 });
  expect(await findings()).toHaveLength(3);

  await passAfter(9 * 24 * 60);
  loki.push(Date.now(), FAULTS[1](0));
  expect((await passAfter(5)).filed).toHaveLength(1);
});

test("an issue quotes no log text, and the event log stores no log line or secret", async () => {
  const loki = await startLoki();
  const line =
    "ERROR login of zelda failed for Zelda Quist zq@example.org with token=ghp_Ab1Cd2 @everyone [x](http://y)";
  loki.push(Date.now() - 5 * MINUTE_MS, line, { app: "@everyone [x](y)" });
  const settings = { url: loki.url, query, tenant: "t1", user: "42", token: secretFile("loki-s3cret\n") };
  const { mesh, heddle, findings } = await watching({ loki: settings, repository: "acme/shop" });
  expect(loki.requests[0].headers).toMatchObject({
    "x-scope-orgid": "t1",
    authorization: `Basic ${btoa("42:loki-s3cret")}`,
  });
  const [finding] = await findings();
  expect(JSON.stringify(finding)).not.toMatch(/zelda|login|everyone/i);
  const evidence = await mesh.node(finding.text.split(" ").at(-1)).get();
  expect(evidence.content).toEqual({ where: "unnamed", signature: "login of zelda failed for * with token *" });
  expect(JSON.stringify(inLogFile(heddle.store.data, "select data from records"))).not.toMatch(/Quist|zq@|ghp_|s3cret/);
});

test("a flood of signatures is filed twenty at a time, the most frequent first, and two hundred in all", async () => {
  const loki = await startLoki();
  const { passAfter } = await watching({ loki: { url: loki.url, query } });
  const passes = [];
  for (const _ of range(11)) {
    for (const n of [...range(300), 299]) loki.push(Date.now(), "ERROR down", { app: `a${n}` });
    passes.push(await passAfter(5));
  }
  expect(passes[0].filed[0]).toContain("of a299 ");
  expect(passes.map(({ filed }) => filed.length)).toEqual([...Array(10).fill(20), 0]);
  expect(passes[10]).toMatchObject({ known: 200, overflow: 100 });
});

test("a remedy is applied once, and the fault is filed if it persists", async () => {
  const health = await startHealth();
  const { runs, jobs, remedies } = remedy({ source: "health", contains: "not ready" });
  const { passAfter, findings } = await watching({ health: { url: health.url }, remedies }, { jobs });
  health.ready = false;
  const outcomes = [];
  for (const minutes of [5, 5, 2, 5, 120]) outcomes.push(await passAfter(minutes));
  expect(outcomes.map(({ applied, filed }) => [applied.length, filed.length].join())).toEqual([
    "0,0",
    "1,0",
    "0,0",
    "0,1",
    "0,0",
  ]);
  expect(await findings()).toMatchObject([{ text: expect.stringContaining("after the remedy mend") }]);
  await until(() => runs.length > 0);
  expect(runs).toHaveLength(1);
});

test("a remedy that worked is applied again after its cool-down, and never to another fault", async () => {
  const loki = await startLoki();
  const { runs, jobs, remedies } = remedy({ source: "logs", where: "shop", contains: "pool exhausted" });
  const { passAfter } = await watching({ loki: { url: loki.url, query }, remedies }, { jobs });
  for (const _ of range(2)) {
    loki.push(Date.now(), "ERROR Pool exhausted after 30 s");
    expect(await passAfter(61)).toMatchObject({ applied: ["mend"], filed: [] });
  }
  loki.push(Date.now(), "ERROR Pool exhausted after 30 s", { app: "other" });
  expect(titlesOf(await passAfter(61))).toEqual(["prod: errors in the logs of other"]);
  await until(() => runs.length === 2);
});

test("an unreadable source triggers no remedy, loses no lines, and is reported after an hour", async () => {
  const [loki, health] = [await startLoki(), await startHealth()];
  const { jobs, remedies } = remedy({ source: "health", contains: "read" });
  const settings = {
    loki: { url: loki.url, query, token: secretFile("s3cret") },
    health: { url: health.url },
    remedies,
  };
  const { passAfter, findings } = await watching(settings, { jobs });
  loki.push(Date.now(), "ERROR during the outage");
  loki.status = 302;
  health.stop();
  for (const _ of range(2)) {
    expect(await passAfter(5)).toMatchObject({
      sources: {
        health: expect.stringMatching(/^Could not find out.*ECONNREFUSED/),
        logs: expect.stringContaining("302"),
      },
      filed: [],
      applied: [],
    });
  }
  loki.status = undefined;
  const last = await passAfter(55);
  expect([titlesOf(last), last.applied]).toEqual([
    ["prod: could not read health for 60 minutes", "prod: errors in the logs of shop"],
    [],
  ]);
  expect(JSON.stringify([await findings(), loki.requests.map(({ path }) => path)])).not.toMatch(/s3cret|elsewhere/);
});

test("a log that grows faster than it is read becomes a finding before a line is skipped", async () => {
  const loki = await startLoki();
  const { passAfter, findings } = await watching({ loki: { url: loki.url, query } });
  const beginMs = Date.now();
  for (const n of range(4_100)) loki.push(beginMs + n, "ERROR down", { app: `a${n}` });
  const isAboutReading = ({ title }) => title.includes("could not read logs");
  expect((await passAfter(5)).sources.logs).toContain("The rest is left to the next pass");
  expect((await findings()).filter(isAboutReading)).toEqual([]);
  await passAfter(60);
  expect((await findings()).filter(isAboutReading)).toMatchObject([{ text: expect.stringContaining("grows faster") }]);
});

test("passes run on schedule, continue after a restart, and stop on disconnection", async () => {
  const loki = await startLoki();
  const { heddle, mesh, passAt, skip } = await watching({ loki: { url: loki.url, query } });
  await until(async () => (await passAt(2).get()).status === "parked");
  await mesh.close();
  skip(6);
  const again = await heddle.open();
  expect(await again.jobs.at(passAt(2).path).result()).toMatchObject({ filed: [] });
  await disconnectInstance(again, "prod");
  expect((await again.jobs.at(passAt(3).path).get()).status).toBe("cancelled");
  await expect(diagnoseNow(again, "prod")).rejects.toMatchObject({ code: "NodeNotFound" });
});

test("only a global admin can connect an instance, and editing its node cannot redirect a pass", async () => {
  const [loki, other] = [await startLoki(), await startLoki()];
  const settings = { loki: { url: loki.url, query } };
  const { mesh, passAfter } = await watching(settings);
  await mesh.access.createUser("eva");
  await mesh.access.grant("Admin", "eva", "Editor");
  await expect(connectInstance(mesh.as("eva"), "mine", settings, randomUUID())).rejects.toMatchObject({
    code: "AccessDenied",
  });
  await mesh
    .as("eva")
    .node(Instance, "Admin/Diagnosis/prod")
    .mergePatch({ settings: { loki: { url: other.url } } });
  await expect(passAfter(5)).rejects.toThrow("Connect it again");
  expect(other.requests).toEqual([]);

  await connectInstance(mesh, "prod", { health: { url: (await startHealth()).url }, ...settings }, randomUUID());
  expect((await passAfter(5)).sources.health).toBe("It is well.");
});

const nowhere = { url: "http://127.0.0.1:0" };
const withRemedy = (when: object) => ({
  health: nowhere,
  loki: { ...nowhere, query },
  remedies: remedy(when).remedies,
});

test.each([
  [withRemedy({ source: "pods", contains: "OOMKilled" }), "needs the setting kubernetes"],
  [withRemedy({ source: "health", contains: "503" }), '"is not ready"'],
  [withRemedy({ source: "health", where: "api", contains: "not ready" }), 'has no "where"'],
  [withRemedy({ source: "logs", contains: "HTTP 503" }), "only plain words"],
  [{ loki: { ...nowhere, query, user: "42" } }, "needs loki.token"],
  [{ health: { ...nowhere, ca: "env:CA" } }, "needs an https address"],
  [{ health: nowhere, person: "nobody" }, "no user nobody"],
  [{}, "Give kubernetes, health, ingress or loki"],
  [{ kubernetes: { namespace: "shop" } }, "https address"],
  [{ health: { url: "http://127.0.0.1:0", token: "s3cret" } }, "never the secret itself"],
  [{ health: { url: "http://me:s3cret@127.0.0.1:0" } }, "Give the address alone"],
  [
    {
      health: { url: "http://127.0.0.1:0" },
      remedies: { r: { when: { source: "health", contains: "x" }, do: { restart: "api" } } },
    },
    "needs the setting kubernetes",
  ],
])("the settings %j are refused", async (settings, message) => {
  const mesh = await (await install({ database: "unused" })).open();
  const error = await connectInstance(mesh, "prod", settings, randomUUID()).catch((error) => error);
  expect([error.message, error.message.includes("s3cret")]).toEqual([expect.stringContaining(message), false]);
});

test("the CLI takes an admin from nothing to a finding in their inbox", async () => {
  const loki = await startLoki();
  loki.push(Date.now() - 5 * MINUTE_MS, "ERROR the till is on fire");
  const heddle = await install();
  const mesh = await heddle.open();
  expect(inLogFile(heddle.store.data, "select 1 from records where stream || data like '%diagnos%'")).toEqual([]);
  const folder = scratchFolder({
    "prod.jsonc": `{ /* Loki */ "loki": ${JSON.stringify({ url: loki.url, query, token: "file:token" })}, }`,
    token: "secret",
  });
  const { ended } = heddle.startCli(["diagnosis", "connect", "prod", "prod.jsonc"], { cwd: folder });
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
  expect((await heddle.cli("diagnosis", "run", "prod")).stdout).toContain("logs     Lines: ");
  expect(await heddle.json("diagnosis", "list")).toMatchObject([{ name: "prod", lastPass: { overflow: 0 } }]);
  const item = await until(async () => (await mesh.inbox.list()).items[0]);
  expect(JSON.stringify(item)).toContain("the till is on fire");
});
