import { hash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import pg from "pg";
import { checkPostgres } from "../../adapters/doctor/postgres.ts";
import { createClient, parseServer } from "../../adapters/kernel/eventstoredb/client.ts";
import { readEnd } from "../../adapters/kernel/eventstoredb/reads.ts";
import { EventStoreDouble } from "../doubles/eventstoredb.ts";
import { startModelServer } from "../doubles/model-server.ts";
import { inLogFile, install } from "../support/installation.ts";
import { afterwards, scratchFolder } from "../support/scratch.ts";

const SECRET = "s3cr3t-Passw0rd";

async function doctor(heddle, env = {}, args = ["--json"]) {
  const models = join(scratchFolder(), "models");
  const started = heddle.startCli(["doctor", ...args], { env: { HEDDLE_PORT: "0", HEDDLE_MODELS: models, ...env } });
  const { code, stdout, stderr } = await started.ended;
  expect(stdout + stderr).not.toContain(SECRET);
  expect(existsSync(models)).toBe(false);
  const checks = args.includes("--json") ? JSON.parse(stdout).checks : [];
  return { code, stdout, ...byName(checks) };
}

const byName = (checks) => ({
  of: Object.fromEntries(checks.map((one) => [one.check, one])),
  broken: checks.filter(({ status }) => status === "broken").map(({ check }) => check),
});

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, `${name}`))
    .map((path) => [path, statSync(path).isFile() && hash("sha256", readFileSync(path))]);

async function silentPort(): Promise<number> {
  const server = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterwards(() => server.close());
  return server.address().port;
}

async function eventStore() {
  const double = await EventStoreDouble.start();
  afterwards(() => double.stop());
  return { double, url: double.url.replace("//", `//admin:${SECRET}@`) };
}

function endOf(url: string) {
  const { client, close } = createClient(parseServer(url), undefined);
  return readEnd(client, { timeoutMs: 60_000, signal: new AbortController().signal }).finally(close);
}

describe("embedded", () => {
  test("it runs the checks that a user's module declares", async () => {
    const source = `const checks = () => [Promise.resolve({ check: "printer", status: "broken", detail: "No ink.", mend: "Buy some." })];
      export default { modules: [{ name: "printing", checks: async () => checks }] };`;
    const module = join(scratchFolder({ "app.mjs": source }), "app.mjs");
    const { code, broken } = await doctor(await install({ database: "unused" }), { HEDDLE_MODULE: module });
    expect([code, broken]).toEqual([1, ["printer"]]);
  });

  test("on a new machine nothing is broken or created, and the missing models are a warning", async () => {
    const heddle = await install({ database: "unused" });
    const data = join(heddle.store.data, "new");
    const { code, stdout } = await doctor(heddle, {}, ["--data", data]);
    expect(stdout).toMatch(/warning +models .* will download 1\.3 GB\.\n +To fix it: Run heddle models fetch\./);
    expect([code, existsSync(data)]).toEqual([0, false]);
  });

  test("it reads a log with or without a running host, changes no file, and reports damage", async () => {
    const heddle = await install({ database: "unused" });
    const { data } = heddle.store;
    const mesh = await heddle.open();
    await mesh.access.createUser("ana");
    const beside = await doctor(heddle);
    expect([beside.code, beside.of["data folder"].detail]).toEqual([0, expect.stringContaining("has a host")]);
    expect(beside.of["event log"].detail).toMatch(/up to position [1-9]/);
    await mesh.close();

    const before = filesIn(data);
    expect((await doctor(heddle)).broken).toEqual([]);
    expect(filesIn(data)).toEqual(before);

    inLogFile(
      data,
      "insert into records values (null, 'import-state', 0, 'x', 'ImportBegun', '{}', '{\"digest\":\"d\"}')",
    );
    expect((await doctor(heddle)).of["event log"]).toMatchObject({ mend: "Run heddle audit import again." });

    inLogFile(data, "pragma wal_checkpoint(truncate)");
    truncateSync(join(data, "log.sqlite"), 5_000);
    const { code, of } = await doctor(heddle);
    expect([code, of["event log"].status, of["event log"].mend]).toEqual([
      1,
      "broken",
      expect.stringMatching(/backup/),
    ]);
  });

  test("every setting that would keep a host from starting is reported in one run, without printing a secret", async () => {
    const heddle = await install({ database: "unused" });
    const folder = scratchFolder({ file: "", "jobs.ts": "export const nothing = 1;" });
    const { code, broken, of } = await doctor(heddle, {
      HEDDLE_DATA: join(folder, "file", "data"),
      HEDDLE_MODULE: join(folder, "jobs.ts"),
      HEDDLE_EVENTSTORE_URL: `http://admin:${SECRET}@127.0.0.1:0`,
      HEDDLE_POSTGRES_URL: `postgres://heddle:1/${SECRET}@127.0.0.1:0/heddle`,
      HEDDLE_POSTGRESQL_URL: SECRET,
      HEDDLE_REMOTE_MODELS: `{"gpu": ${SECRET}`,
      HEDDLE_STORES: JSON.stringify({ archive: { kind: "s3", region: "eu", credential: SECRET } }),
      HEDDLE_ROLE: "boss",
      HEDDLE_PORT: "tcp://127.0.0.1:0",
      HEDDLE_PUBLIC_URL: "heddle.example",
      HEDDLE_OIDC_CLIENT_ID: "heddle",
      HEDDLE_OIDC_CLIENT_SECRET: SECRET,
      HEDDLE_LOG_LEVEL: "loud",
    });
    expect([code, broken.join(", ")]).toEqual([
      1,
      "module, data folder, event log, read models, remote models, stores, role, port, public URL, sign-in, log level",
    ]);
    expect(of.deployment.detail).toContain("Heddle ignores HEDDLE_POSTGRESQL_URL");
  });
});

describe("servers", () => {
  test("servers that answer pass, and checking the right to write stores nothing", async () => {
    const [{ double }, models] = [await eventStore(), await startModelServer()];
    const before = await endOf(double.url);
    const { code, of } = await doctor(await install({ database: "unused" }), {
      HEDDLE_EVENTSTORE_URL: await double.addFollower(),
      HEDDLE_REMOTE_MODELS: JSON.stringify({ gpu: models.model("embeddings", "eu") }),
      HEDDLE_STORES: JSON.stringify({ archive: { kind: "folder", path: scratchFolder({ "one/a.txt": "" }) } }),
    });
    expect([code, of["event log"].status, of["model gpu"].status, of["store archive"].status].join()).toBe(
      "0,ok,ok,ok",
    );
    expect(await endOf(double.url)).toBe(before);
  });

  test("a user whom EventStoreDB refuses is told which right is needed", async () => {
    const { double, url } = await eventStore();
    double.denyAccess();
    const { code, of } = await doctor(await install({ database: "unused" }), { HEDDLE_EVENTSTORE_URL: url });
    expect([code, of["event log"].detail]).toEqual([1, expect.stringContaining("$admins")]);
  });

  test("servers that never answer time out, and the command exits", async () => {
    const [{ double, url }, port] = [await eventStore(), await silentPort()];
    double.staySilent();
    const endpoint = `http://127.0.0.1:${port}`;
    const { code, broken } = await doctor(await install({ database: "unused" }), {
      HEDDLE_EVENTSTORE_URL: url,
      HEDDLE_POSTGRES_URL: `postgres://heddle:${SECRET}@127.0.0.1:${port}/heddle`,
      HEDDLE_REMOTE_MODELS: JSON.stringify({ gpu: { kind: "ner", url: endpoint, apiKey: "env:KEY" } }),
      KEY: SECRET,
    });
    expect([code, broken]).toEqual([1, ["event log", "read models", "model gpu"]]);
  });
});

(process.env.HEDDLE_TEST_POSTGRES_URL ? describe : describe.skip)("PostgreSQL", () => {
  async function database() {
    const role = `role_${randomUUID().slice(0, 8)}`;
    const server = new pg.Client(process.env.HEDDLE_TEST_POSTGRES_URL);
    await server.connect();
    await server.query(`create role ${role} login password '${SECRET}'`);
    afterwards(() => server.query(`drop role ${role}`).finally(() => server.end()));
    const { postgresUrl } = (await install({ database: "PostgreSQL" })).store;
    const admin = new pg.Client(postgresUrl);
    await admin.connect();
    afterwards(() => admin.end());
    const url = (more = {}) => Object.assign(new URL(postgresUrl), { username: role, password: SECRET, ...more }).href;
    const examine = async (more = {}) => {
      const checks = await checkPostgres(url(more));
      expect(JSON.stringify(checks)).not.toContain(SECRET);
      return byName(checks);
    };
    return { admin, url, examine };
  }

  test("a wrong password and a missing database each have their own advice", async () => {
    const { examine } = await database();
    expect((await examine({ password: `not-${SECRET}` })).of["read models"].mend).toMatch(
      /Correct the user or the pass/,
    );
    expect((await examine({ pathname: "missing" })).of["read models"].mend).toMatch(/Create the database/);
  });

  test("running the SQL that it suggests is enough for a user without rights to run a host", async () => {
    const { admin, url, examine } = await database();
    const { broken, of } = await examine();
    expect(broken).toEqual(["database rights", "pgvector"]);
    for (const name of broken) await admin.query(of[name].mend.split(/run: /i)[1]);
    expect((await examine()).broken).toEqual([]);

    const mesh = await (await install({ database: "unused" })).open({ postgresUrl: url() });
    await mesh.rebuild();
    expect((await mesh.documents.list()).items).toEqual([]);
    expect((await examine()).broken).toEqual([]);
  });

  test("it reports a read-only database, a schema that another role owns, and pgvector outside the search path", async () => {
    const { admin, examine } = await database();
    await admin.query(`grant create on database ${admin.database} to public`);
    await admin.query("create schema heddle; create schema aside; create extension vector schema aside");
    const { of } = await examine();
    expect([of["database rights"].detail, of.pgvector.mend].join()).toMatch(/Another role owns.*search_path/);
    await admin.query(`alter database ${admin.database} set default_transaction_read_only = on`);
    expect((await examine()).of["database rights"].detail).toMatch(/read-only/);
  });

  test("it distinguishes a server without pgvector from a user who may not install it", async () => {
    const { admin, examine } = await database();
    // This hides the installed files from one database. It needs PostgreSQL 18.
    await admin.query(`alter database ${admin.database} set extension_control_path = '/nowhere'`);
    expect((await examine()).of.pgvector).toMatchObject({ status: "broken", detail: "The server has no pgvector." });
  });
});
