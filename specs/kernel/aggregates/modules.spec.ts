import { join } from "node:path";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { call, defineModule, defineProcess, defineProjection, sql, z } from "../../../adapters/sdk/index.ts";
import { builtIn, emit } from "../../../adapters/sdk/module.ts";
import { hostOf } from "../../../adapters/sdk/owners-mesh.ts";
import { readLog } from "../../../services/kernel/streams/records.ts";
import { served } from "../../http/support.ts";
import { install } from "../../support/installation.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { addUsers, codeOf } from "./ledger.ts";
import counting, { Counter } from "./user-module.ts";

const FILE = packageFile("specs/kernel/aggregates/user-module.ts");
const path = Counter.pathOf("acme", "c");

test("a module's operation is an SDK method, a remote method, a route and a command, under one access rule", async () => {
  const host = await served({ database: "unused", mesh: { modules: [counting] } });
  await addUsers(host.mesh);
  const token = await host.tokenOf("ana");
  const [remote, stranger] = [await host.connect(token), await host.connect(await host.tokenOf("ben"))];
  expect(await host.mesh.module(counting).counters.bump("acme", "c")).toBe(1);
  expect(await remote.module(counting).counters.bump("acme", "c", { by: 10 })).toBe(11);
  const response = await host.send("POST /api/counters/bump", { token, body: { partition: "acme", id: "c" } });
  expect(await response.json()).toBe(12);
  expect((await host.heddle.cli("counters", "bump", "acme", "c", "--by", "2")).stdout).toBe("c is at 14.\n");
  const remotely = ["--url", host.url, "--token", token, "--module", FILE];
  expect(await host.heddle.json("counters", "bump", "acme", "c", ...remotely)).toBe(15);
  expect((await (await host.send("GET /openapi.json")).json()).paths).toHaveProperty(["/api/counters/bump", "post"]);

  const refused = [
    stranger.module(counting).counters.bump("acme", "c"),
    host.mesh.as("ben").module(counting).counters.bump("acme", "c"),
    remote.module(counting).counters.bump("acme", "c", { by: 0.5 }),
  ];
  expect(await Promise.all(refused.map(codeOf))).toEqual(["AccessDenied", "AccessDenied", "InvalidArgument"]);
});

test("a module registers its jobs and node types", async () => {
  const mesh = await (await install({ database: "unused" })).open({ modules: [counting] });
  expect(await (await mesh.jobs.enqueueNamed("tick")).result()).toBe("tock");
  const label = (text: unknown) =>
    codeOf(mesh.nodes.create({ path: "default/l", nodeType: "Label", content: { text } }));
  expect([await label(1), await label("One")]).toEqual(["ValidationFailed", "accepted"]);
});

test("a mesh says which module it lacks, and refuses one that clashes with another", async () => {
  const heddle = await install({ database: "unused" });
  const clash = (changes) => heddle.open({ modules: [counting, defineModule({ name: "other", ...changes })] });
  await expect(clash({ name: "jobs" })).rejects.toThrow("Two modules are called jobs");
  await expect(clash({ operations: counting.operations })).rejects.toThrow("Two modules offer mesh.counters");
  const list = call("GET /changes", { summary: "List", method: () => async () => [] });
  await expect(clash({ operations: { mine: { list } } })).rejects.toThrow(
    "changes.list and mine.list both have the route",
  );
  const mesh = await heddle.open();
  expect(() => mesh.module(counting)).toThrow("The host lacks the module counting");
});

test("the changes feed of a host without a module stops at that module's events, and never skips them", async () => {
  const evolve = () => ({ isPinned: true });
  const pin = {
    category: "pin",
    ...builtIn({ nodeType: "Pin", paths: /\/_Pin$/, evolveListed: evolve }),
    evolve,
    decide: () => emit({ type: "Pinned" }),
  };
  const put = call("POST /pins", {
    summary: "Pin",
    method: (caller) => async () => void (await caller.host.streams.execute(pin, "acme/a/_Pin", {}, caller.origin)),
  });
  const pins = defineModule({ name: "pins", kinds: [pin], operations: { pins: { put } } });
  const everything = defineProjection("everything", { version: 1, tables: { last: { columns: { type: "text" } } } })
    .onAny(({ type }, { last }) => [last.put({ type })])
    .query("types", { row: z.object({ type: z.string() }), sql: () => sql`select type from last` });
  const heddle = await install();
  const open = (...modules) => heddle.open({ modules: [counting, ...modules], projections: [everything] });
  const first = await open(pins);
  await addUsers(first);
  const { cursor } = await first.changes.list();
  await first.close();
  const writer = await heddle.open({ modules: [counting, pins] });
  await writer.module(pins).pins.put();
  const pinned = (await writer.changes.list({ after: cursor })).cursor;
  await writer.module(counting).counters.bump("acme", "c");
  await writer.close();

  const lacking = await open();
  const typesAfter = async (mesh, request) => (await mesh.changes.list(request)).items.map(({ type }) => type);
  await expect(lacking.changes.list({ after: cursor })).rejects.toThrow("lacks the module that wrote acme/a/_Pin");
  expect(await typesAfter(lacking, { after: cursor, path })).toEqual(["Added"]);
  expect(await typesAfter(lacking, { after: pinned })).toEqual(["Added"]);
  expect(await typesAfter(lacking.as("ben"), { path: "acme" })).toEqual([]);
  expect(await lacking.projections.query(everything, "types")).not.toContainEqual({ type: "Pinned" });
  await lacking.close();

  const last = await open(pins);
  expect(await typesAfter(last, { after: cursor })).toEqual(["Pinned", "Added"]);
  expect(await last.projections.query(everything, "types")).toContainEqual({ type: "Pinned" });
});

test("a command with its own key is sent without a second key, which a crash would leave undecided", async () => {
  const host = await served({ database: "unused", mesh: { modules: [counting] } });
  const remote = await host.connect((await host.mesh.tokens.create()).token);
  const keysUsed = async () => (await readLog(hostOf(host.mesh).log, ["request-"]).next()).value.length;
  const counter = remote.aggregate(Counter, "acme", "c");
  await counter.send({ type: "Add", amount: 1 }, { key: "once" });
  expect(await keysUsed()).toBe(0);
  await counter.send({ type: "Add", amount: 1 });
  expect(await keysUsed()).toBeGreaterThan(0);
});

test("the CLI sends commands with --module, and reads the history without it", async () => {
  const heddle = await install({ database: "unused" });
  const add = (amount: number, ...more: string[]) =>
    heddle.cli("aggregates", "send", path, JSON.stringify({ type: "Add", amount }), "--module", FILE, ...more);
  const added = { code: 0, stdout: `Added: ${path} is at revision 0.\n` };
  expect([await add(2, "--key", "k", "--if-revision", "-1"), await add(2, "--key", "k")]).toMatchObject([added, added]);
  expect(await add(-1)).toMatchObject({ code: 1, stderr: "heddle: Negative: It only counts up.\n" });
  expect(await heddle.json("counters", "bump", "acme", "c", "--module", FILE)).toBe(3);
  const history = await heddle.json("history", path);
  expect(history.map(({ data }) => data)).toEqual([{ amount: 2 }, { amount: 1 }]);
  expect(history[0]).toMatchObject({ changes: [], stateFault: expect.stringContaining("--module") });
  expect(await heddle.cli("aggregates", "get", path)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Pass its module to openMesh, or to the CLI with --module"),
  });
});

test("the CLI loads a module's file once, and not at all for a built-in command on a remote host", async () => {
  const host = await served({ database: "unused" });
  const source = `import counting from ${JSON.stringify(FILE)};\nconsole.error("Loaded");\nexport default { modules: [counting] };`;
  const file = join(scratchFolder({ "app.ts": source }), "app.ts");
  const remotely = await host.heddle.cli(
    "aggregates",
    "types",
    "--url",
    host.url,
    "--token",
    await host.tokenOf(),
    "--module",
    file,
  );
  await host.mesh.close();
  const locally = await host.heddle.cli("counters", "bump", "acme", "c", "--module", file);
  expect([remotely, locally]).toMatchObject([
    { code: 0, stderr: "" },
    { stdout: "c is at 1.\n", stderr: "Loaded\n" },
  ]);
});

test("an edit of a missing or unreadable node fails with the same error embedded and remote", async () => {
  const host = await served({ database: "unused", mesh: { modules: [counting] } });
  await addUsers(host.mesh);
  const paths = [path, "acme/_Job/none", "acme/none", Counter.pathOf("zeta", "c"), "zeta/none", "acme/gone"];
  await host.mesh.nodes.create({ path: "acme/gone", nodeType: "Label", content: { text: "" } });
  await host.mesh.node("acme/gone").delete();
  const errorsOf = (mesh) =>
    Promise.all(
      paths.map((one) =>
        mesh
          .node(one)
          .mergePatch({ a: 1 })
          .catch(({ code, message }) => [code, message]),
      ),
    );
  const embedded = await errorsOf(host.mesh.as("ana"));
  expect(embedded.map(([code]) => code)).toEqual([
    "InvalidNodeType",
    "InvalidNodeType",
    "NodeNotFound",
    "InvalidNodeType",
    "AccessDenied",
    "NodeNotFound",
  ]);
  expect(await errorsOf(await host.connect(await host.tokenOf("ana")))).toEqual(embedded);
});

const tables = { sums: { columns: { day: "date" } } } as const;
const untyped = (declaration: object): any => declaration;

test.each([
  ["aggregate", () => defineModule(untyped({ name: "m", aggregate: [Counter] }))],
  ["rights", () => call("GET /m", untyped({ summary: "m", rights: () => ["Read", "acme"] }))],
  ["runas", () => defineProcess("p", untyped({ runas: "service:p" }))],
  ["onRefused", () => defineProcess("p").on(Counter.events(), untyped({ react: () => [], onRefused: () => [] }))],
  ["per", () => defineProjection("p", untyped({ version: 1, tables, per: "scope" }))],
  ["keys", () => defineProjection("p", untyped({ version: 1, tables: { sums: { ...tables.sums, keys: ["day"] } } }))],
  [
    "args",
    () =>
      defineProjection("p", { version: 1, tables }).query(
        "q",
        untyped({ args: {}, row: z.object({}), sql: () => sql`` }),
      ),
  ],
])("a definition with the unknown field %s is refused", (field, define) => {
  expect(define).toThrow(`has the unknown field "${field}"`);
});
